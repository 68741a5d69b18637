"""Markdown: a file is one document, whose title is its front matter's or its first heading."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from kbkit.files.decoding import utf8_blocks
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import as_text, whole_piece
from kbkit.sources.markup import title_and_text
from kbkit.sources.pieces import NESTING_LEVELS, Piece, ReadOptions, Record

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?=[\w-]+:).*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"""^([\w-]+):[ \t]+(["']?)(\S.*)\2$""", re.MULTILINE)
_render = MarkdownIt("commonmark", {"maxNesting": NESTING_LEVELS}).enable("table").render


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("markdown", file, utf8_blocks(file, options.encoding), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    text, meta = as_text(piece.payload), {}
    if front := _FRONT_MATTER.match(text):
        entries = _ENTRY.findall("\n".join(map(str.rstrip, front[1].split("\n"))))
        text, meta = text[front.end() :], {name.lower(): value for name, _, value in entries}
    title = meta.pop("title", "")
    yield Document(piece.id, *title_and_text(_render(text), title), meta)
