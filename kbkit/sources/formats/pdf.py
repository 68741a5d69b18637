"""PDF: a file is one document. A scan without a text layer is an empty one."""

import re
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from itertools import pairwise
from math import hypot
from threading import Lock
from typing import NamedTuple

from pypdfium2 import PdfDocument, PdfiumError, PdfTextPage, raw

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import known
from kbkit.sources.markup import paragraphs, squeezed
from kbkit.sources.pieces import RECORD_BYTES, TOO_LARGE, MalformedError, Piece, ReadOptions, Record

# PDFium gives U+FFFE for a hyphen that ends a line.
_LINE = re.compile(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?")
_BROKEN_WORD = re.compile(r"\b([^\W\d]++)\ufffe\n([^\W\dA-Z]++)")
_AFTER_DASH = re.compile(r"(?<=\w[-–—\ufffe])\n(?!\n)")
_POWER = re.compile(r"10(?<![\d.,]10)(?=[-−–]?\d)")
_SIGNS = str.maketrans({"\ufffe": "-", "\uf0b7": "•", "\0": None})
_NO_TITLE = re.compile(
    r"untitled( ?\d*| document)|microsoft \w+ - .*|.*\.(docx?|pdf|indd|dvi|html?)", re.I
)
_OTHER_SIZE = 1.25
_WIDE_GAP = 1.3
_PDFIUM = Lock()  # It may not be used by two threads at once, even on different files.


class _Line(NamedTuple):
    text: str
    baseline: float
    size: float


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("pdf", file, file.blocks(), cost=10)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    pages, size = [], 0
    try:
        with _PDFIUM, closing(PdfDocument(piece.payload)) as pdf:
            for page in pdf:
                with closing(page):
                    pages.append(_page_text(list(_lines(page.get_textpage()))))
                if (size := size + len(pages[-1])) > RECORD_BYTES:
                    raise MalformedError(TOO_LARGE)
            title, author = (squeezed(pdf.get_metadata_value(key)) for key in ("Title", "Author"))
    except (PdfiumError, UnicodeError) as error:
        raise MalformedError(f"the PDF is damaged or locked: {str(error).rstrip('.')}") from error
    text = _AFTER_DASH.sub("", _BROKEN_WORD.sub(_mended, "\n".join(pages)))
    meta = known({"author": author, "pages": len(pages)})
    title = "" if _NO_TITLE.fullmatch(title) else title
    yield Document(piece.id, title, paragraphs(text.translate(_SIGNS).split("\n\n")), meta)


def _lines(page: PdfTextPage) -> Iterator[_Line]:
    text = page.get_text_range()
    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()

    def measure(index: int) -> tuple[float, float]:
        at = raw.FPDFText_GetCharIndexFromTextIndex(page, index)
        raw.FPDFText_GetCharOrigin(page, at, x, y)
        raw.FPDFText_GetMatrix(page, at, matrix)
        scale = hypot(matrix.c, matrix.d) or 1  # Of the letters' upward direction.
        baseline = (x.value * matrix.c + y.value * matrix.d) / scale
        return baseline, abs(raw.FPDFText_GetFontSize(page, at)) * scale or 1

    def with_caret(ten: re.Match[str]) -> str:
        """Or a power of ten would read as 105."""
        (low, size), (high, _) = (measure(start + ten.end() + step) for step in (-1, 0))
        return "10^" if high - low > size / 5 else "10"

    for line in _LINE.finditer(text):
        start = line.start()
        # A line may start with a bullet or a large initial, so it is measured in its middle.
        middle = start + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        yield _Line(_POWER.sub(with_caret, line[0].rstrip()), *measure(middle))


def _page_text(lines: list[_Line]) -> str:
    """A paragraph ends where the type changes size, or the lines lie further apart than usual."""
    gaps = [(above.baseline - below.baseline) / below.size for above, below in pairwise(lines)]
    # Where most paragraphs are short, the middle gap is one between paragraphs.
    pitches = sorted(gap for gap in gaps if gap > 0.9) or [1]
    usual = pitches[len(pitches) // 4]
    parts = [line.text for line in lines[:1]]
    for (above, below), gap in zip(pairwise(lines), gaps, strict=True):
        smaller, larger = sorted([above.size, below.size])
        is_apart = gap > _WIDE_GAP * usual or larger > _OTHER_SIZE * smaller
        parts += ["\n\n" if is_apart and not below.text[0].islower() else "\n", below.text]
    return "".join(parts)


def _mended(word: re.Match[str]) -> str:
    """The hyphen of "cross-border" is the writer's, and that of "improve-ment" the typesetter's."""
    from simplemma import is_known

    start, end = word.groups()
    is_compound = is_known(start, "en") and is_known(end, "en") and not is_known(start + end, "en")
    return f"{start}-{end}" if is_compound else start + end
