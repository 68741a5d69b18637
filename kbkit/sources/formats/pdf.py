"""PDF: a file is one document. A scan without a text layer is an empty one."""

import re
from collections.abc import Iterator
from contextlib import closing
from threading import Lock
from typing import Any

from pypdfium2 import PdfDocument, PdfiumError, raw

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources import blocks
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import known
from kbkit.sources.file_dates import stated_day
from kbkit.sources.markup import squeezed
from kbkit.sources.pieces import RECORD_BYTES, TOO_LARGE, MalformedError, Piece, ReadOptions, Record
from kbkit.sources.printed.drawings import Drawings, moved
from kbkit.sources.printed.letters import Letters
from kbkit.sources.printed.lines import mended
from kbkit.sources.printed.margins import Page, without_margins
from kbkit.sources.printed.order import in_reading_order
from kbkit.sources.printed.paragraphs import body_size, page_blocks
from kbkit.sources.printed.spans import spans
from kbkit.sources.raised import resolved
from kbkit.sources.symbols import without_private

_NO_TITLE = re.compile(
    r"untitled( ?\d*| document)|\(anonymous\)|microsoft \w+ - .*|.*\.(docx?|pdf|indd|dvi|html?)",
    re.I,
)
_NO_AUTHOR = ("anonymous", "(anonymous)")
_PROPERTIES = ("Title", "Author", "CreationDate", "ModDate")
_PDFIUM = Lock()  # It may not be used by two threads at once, even on different files.


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("pdf", file, file.blocks(), cost=10)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    try:
        with _PDFIUM, closing(PdfDocument(piece.payload)) as pdf:
            pages = _pages(pdf)
            title, author, *stamps = (squeezed(pdf.get_metadata_value(key)) for key in _PROPERTIES)
    except (PdfiumError, UnicodeError) as error:
        raise MalformedError(f"the PDF is damaged or locked: {str(error).rstrip('.')}") from error
    size = body_size(span for page in pages for span in page.spans)
    text = blocks.joined(page_blocks(without_margins(pages, size), size))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = resolved(mended(without_private(text.replace("\0", ""))))
    title = "" if _NO_TITLE.fullmatch(title) else title
    opening, _, rest = text.partition("\n\n")
    if rest and opening.startswith("# ") and title in ("", opening[2:]) and "\n# " not in rest:
        title, text = opening[2:], rest
    meta = {
        "author": "" if author in _NO_AUTHOR else author,
        "date": next(filter(None, map(stated_day, stamps)), ""),
        "pages": len(pages),
    }
    yield Document(piece.id, title, text, known(meta))


def _pages(pdf: PdfDocument) -> list[Page]:
    pages, length = [], 0
    for number in range(len(pdf)):
        if not (handle := raw.FPDF_LoadPage(pdf, number)):
            raise PdfiumError(f"page {number + 1} does not load")
        try:
            pages.append(page := _page(handle))
        finally:
            raw.FPDF_ClosePage(handle)
        if (length := length + sum(len(span.text) for span in page.spans)) > RECORD_BYTES:
            raise MalformedError(TOO_LARGE)
    return pages


def _page(page: Any) -> Page:
    text_page = raw.FPDFText_LoadPage(page)
    try:
        letters = Letters(text_page)
        if not letters.text:
            return Page([], 0, 0)
        drawings = Drawings(page, letters.turn)
        found = spans(letters, drawings)
    finally:
        raw.FPDFText_ClosePage(text_page)
    raw.FPDF_GetPageBoundingBox(page, box := raw.FS_RECTF())
    _, bottom, _, top = moved((box.left, box.bottom, box.right, box.top), letters.turn)
    return Page(in_reading_order(found, drawings), bottom, top)
