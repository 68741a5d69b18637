"""Large XML files, cut at the end tags of their records and parsed one record at a time.

No record sees the file's DTD, so no entity is ever expanded and nothing is fetched.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from lxml import etree

from kbkit.files.decoding import opening_text
from kbkit.files.inputs import SourceFile
from kbkit.sources.cutting import cut_pieces, settled
from kbkit.sources.pieces import (
    NESTING_LEVELS,
    TOO_DEEP,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)
from kbkit.sources.recognition import refuse_entities

Element = etree._Element

# A tree takes over a hundred bytes for each element, however short its tag.
_TAGS = 2_000_000
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
)
_too_deep = etree.XPath(f"boolean({'/'.join('*' * NESTING_LEVELS)})")


def check_tag_count(markup: bytes) -> None:
    if len(markup) > _TAGS and markup.count(b"<") > _TAGS:
        raise MalformedError(f"the record has more than {_TAGS:,} tags")


def parse_xml(data: bytes) -> Element:
    check_tag_count(data)
    try:
        root = etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise MalformedError(TOO_DEEP) from None
        cause = re.sub(r",? line \d+(, column \d+)?", "", error.msg).strip()
        raise MalformedError(f"the XML is cut short or malformed: {cause}") from None
    if _too_deep(root):
        raise MalformedError(TOO_DEEP)
    return root


def split_records(
    format: str, file: SourceFile, options: ReadOptions, tags: Sequence[str], root: str, cost: int
) -> Iterator[Piece]:
    """Pieces of whole records. `root` is a pattern for the name of the element around them."""
    refuse_entities(file.name, opening_text(file, options.encoding))
    ends = [f"</{tag}>".encode() for tag in tags]
    last = Piece(format, file.name, 1, b"")
    for piece in cut_pieces(format, file, options, ends, cost):
        yield (last := piece)
    tail = last.payload
    # A record that is itself cut short is rejected when it is parsed.
    ends_in_record = not tail.endswith(tuple(ends)) and re.search(_start_tag(tags).encode(), tail)
    if not ends_in_record and not re.search(f"</(?:{root})>".encode(), tail):
        cause = "the file is cut short: its closing tag is missing"
        yield settled(Rejected(file.name, last.line + tail.count(b"\n"), cause))


def _start_tag(tags: Sequence[str]) -> str:
    return rf"<({'|'.join(tags)})[\s>]"


def parse_records(
    piece: Piece, tags: Sequence[str], read: Callable[[bytes], Iterable[Record]]
) -> Iterator[Record]:
    """Give `read` the bytes of each record, up to its end tag or else the next record."""
    data = piece.payload
    starts = re.finditer(_start_tag(tags).encode(), data)
    line, counted = piece.line, 0
    for start, following in pairwise(chain(starts, [None])):
        assert start is not None
        limit = following.start() if following else len(data)
        end_tag = b"</%b>" % start[1]
        end = data.rfind(end_tag, start.start(), limit)
        try:
            yield from read(data[start.start() : end + len(end_tag) if end >= 0 else limit])
        except MalformedError as error:
            line, counted = line + data.count(b"\n", counted, start.start()), start.start()
            yield Rejected(piece.source, line, str(error))
