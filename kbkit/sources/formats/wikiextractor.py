"""WikiExtractor's `<doc>` layout, which looks like XML but is not always well formed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbkit.files.inputs import SourceFile
from kbkit.sources.cutting import as_text, cut_pieces
from kbkit.sources.layouts.wikiextractor import read
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record
from kbkit.sources.xml_records import parse_records

_START = re.compile(
    r'<doc id="([^"]*)"(?: revid="[^"]*")?(?: url="([^"]*)")? title="(.*?)"(?: \w+="[^"]*")*>'
)


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return cut_pieces("wikiextractor-doc", file, options, [b"</doc>"])


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    options = replace(options, format="wikiextractor")
    return parse_records(piece, ["doc"], lambda data: [_article(as_text(data), options)])


def _article(text: str, options: ReadOptions) -> Record:
    if not text.endswith("</doc>"):
        raise MalformedError("the article is cut short: </doc> is missing")
    if not (start := _START.match(text)):
        raise MalformedError("the <doc> tag has no id or no title")
    body = text[start.end() : -len("</doc>")]
    return read({"id": start[1], "url": start[2], "title": start[3], "text": body}, options)
