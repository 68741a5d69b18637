"""MediaWiki's XML dumps: the latest revision of each article."""

from collections.abc import Iterator

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.fields import known
from kbkit.sources.pieces import Filtered, MalformedError, Piece, ReadOptions, Record
from kbkit.sources.wikitext import plain_wikitext
from kbkit.sources.xml_records import parse_records, parse_xml, split_records

_TAGS = ["page"]


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return split_records("mediawiki", file, options, _TAGS, "mediawiki", cost=4)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    return parse_records(piece, _TAGS, lambda data: [_page(data, options)])


def _page(data: bytes, options: ReadOptions) -> Record:
    page = parse_xml(data)
    title, revisions = page.findtext("title"), page.findall("revision")
    if title is None:
        raise MalformedError("the page has no title")
    if (page.findtext("ns") or "0").strip() != "0":
        return Filtered("not an article")
    latest = max(reversed(revisions), key=lambda one: one.findtext("timestamp") or "", default=page)
    source = latest.findtext("text") or ""
    if page.find("redirect") is not None or source[:40].lstrip().upper().startswith("#REDIRECT"):
        return Filtered("redirect")
    text = plain_wikitext(source, intro=options.intro)
    meta = known({"date": latest.findtext("timestamp")})
    return Document((page.findtext("id") or title).strip(), title, text, meta)
