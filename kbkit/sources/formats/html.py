"""Web pages: the main text, without menus, comments and footers."""

import logging
import warnings
from collections.abc import Iterator

import lxml.html
from lxml import etree

from kbkit.files.decoding import page_text, unix_newlines
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import known
from kbkit.sources.markup import host, mark_exponents, squeezed
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record
from kbkit.sources.xml_records import check_tag_count

# Its import warns of a missing proxy library, for downloads that we never do.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

_PARSER = lxml.html.HTMLParser(
    encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
)
# Real pages nest deeper than records do. Extraction recurses, so there has to be a limit.
_LEVELS = 250
_too_deep = etree.XPath(f"boolean({'/'.join('*' * _LEVELS)})")
# What the extraction keeps on a short page, on a wiki's, and beside a correction.
_furniture = etree.XPath(
    "//nav | //span[@class='mw-editsection'] | //sup[@class='reference'] | //del | //s | //strike"
)
# Take a date only from where a page states one, and never guess it from the text.
_DATES = {"extensive_search": False, "original_date": True, "max_date": "2100-01-01"}

logging.getLogger("trafilatura").addHandler(logging.NullHandler())
logging.getLogger("htmldate").addHandler(logging.NullHandler())


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("html", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    yield page(piece.id, unix_newlines(page_text(piece.payload, options.encoding)))


def page(id: str, markup: str, url: str | None = None) -> Document:
    data = mark_exponents(markup).encode()
    check_tag_count(data)
    try:
        tree = lxml.html.document_fromstring(data, _PARSER)
    except etree.LxmlError:  # There is no element in it at all.
        return Document(id, "", "")
    if _too_deep(tree):
        raise MalformedError(f"the page is nested more than {_LEVELS} levels deep")
    for element in _furniture(tree):  # type: ignore[union-attr]
        element.tag = "del"  # type: ignore[union-attr]
    etree.strip_elements(tree, "del", with_tail=False)  # `drop_tree` refuses control characters.
    found = trafilatura.bare_extraction(
        tree, url, include_comments=False, with_metadata=True, date_extraction_params=dict(_DATES)
    )
    if found is None or isinstance(found, dict):
        return Document(id, "", "")
    url, title = url or found.url, squeezed(found.title or "")
    paragraphs = [text for line in (found.text or "").split("\n") if (text := _paragraph(line))]
    if len(paragraphs) > 1 and paragraphs[0] == title:
        del paragraphs[0]
    meta = {
        "date": found.date,
        "url": url,
        "source": found.sitename or host(url),
        "author": found.author,
    }
    return Document(id, title, "\n\n".join(paragraphs), known(meta))


def _paragraph(line: str) -> str:
    """Trafilatura writes lists and tables as Markdown."""
    if line.startswith("|"):
        cells = (squeezed(cell) for cell in line.split("|"))
        return "; ".join(cell for cell in cells if cell.strip("-"))
    return squeezed(line).removeprefix("- ")
