"""Web pages: the main text, without menus, comments and footers."""

import logging
import warnings
from collections.abc import Iterator

from lxml import etree

from kbkit.files.decoding import page_text, unix_newlines
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import known
from kbkit.sources.markup import host, paragraphs, squeezed
from kbkit.sources.pages.reading import read, written
from kbkit.sources.pages.reviews import reviews_in, with_findings
from kbkit.sources.pages.selection import main_blocks
from kbkit.sources.pages.tree import parsed
from kbkit.sources.pieces import Piece, ReadOptions, Record

# Its import warns of a missing proxy library, for downloads that we never do.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

# Take a date only from where a page states one, and never guess it from the text.
_DATES = {"extensive_search": False, "original_date": True, "max_date": "2100-01-01"}

logging.getLogger("trafilatura").addHandler(logging.NullHandler())
logging.getLogger("htmldate").addHandler(logging.NullHandler())


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("html", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    yield page(piece.id, unix_newlines(page_text(piece.payload, options.encoding)))


def page(id: str, markup: str, url: str | None = None) -> Document:
    """Trafilatura says which text is the main one. It is read from the page, with its structure."""
    if (tree := parsed(markup)) is None:
        return Document(id, "", "")
    etree.strip_elements(tree, "nav", with_tail=False)  # On a short page it would be kept.
    shown = read(tree)
    etree.strip_attributes(tree, "colspan", "rowspan")  # Trafilatura would fill in any number.
    found = trafilatura.bare_extraction(
        tree, url, include_comments=False, with_metadata=True, date_extraction_params=dict(_DATES)
    )
    if found is None or isinstance(found, dict):
        return Document(id, "", "")
    url, title, extracted = url or found.url, squeezed(found.title or ""), found.text or ""
    main = main_blocks(shown, extracted)
    # Some pages hold their article only as data for a script.
    is_shown = 3 * sum(len(block.words) for block in main) > len(squeezed(extracted))
    if len(main) > 1 and main[0].words == title:
        del main[0]
    meta = {
        "date": found.date,
        "url": url,
        "source": found.sitename or host(url),
        "author": found.author,
    }
    text = written(main) if is_shown else paragraphs(extracted.split("\n"))
    if "claimReviewed" in markup and (reviews := reviews_in(tree)):
        title, text = with_findings(title, text, reviews)
    return Document(id, title, text, known(meta))
