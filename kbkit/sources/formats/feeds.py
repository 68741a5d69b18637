"""RSS and Atom feeds."""

import re
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from kbkit.files.decoding import page_text
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import iso_day, known
from kbkit.sources.markup import plain_text, squeezed
from kbkit.sources.pieces import Piece, ReadOptions, Record
from kbkit.sources.recognition import refuse_entities
from kbkit.sources.xml_records import Element, parse_xml

_ATOM = "{http://www.w3.org/2005/Atom}"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_MEDIA = "{http://search.yahoo.com/mrss/}"
_SUMMARIES = (
    f"{_MEDIA}description",
    f"{_MEDIA}*/{_MEDIA}description",
    f"{_DUBLIN_CORE}description",
    "{http://www.itunes.com/dtds/podcast-1.0.dtd}summary",
)
_ENCODED = "{http://purl.org/rss/1.0/modules/content/}encoded"
_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*>")
# Feeds are often pasted together from HTML, with its entities and its bare ampersands.
_AMPERSAND = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#|(?:amp|lt|gt|quot|apos);)(\w{1,32};)?", re.DOTALL
)
_READ_ON = re.compile(r"\s(?:Continue reading|Read more)(?:\.\.\.|…)$")


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    piece = whole_piece("rss", file, file.blocks(), cost=3)
    refuse_entities(file.name, page_text(piece.payload, options.encoding))
    yield piece


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    markup = page_text(piece.payload, options.encoding).encode(errors="replace")
    root = parse_xml(_AMPERSAND.sub(_escaped, _DECLARATION.sub(b"", markup)))
    channel = root.find("{*}channel")
    outlet = squeezed(_text(root if channel is None else channel, "title"))
    for entry in root.iter("{*}item", "{*}entry"):
        url = _link(entry)
        meta = {
            "date": iso_day(
                _value(entry, "pubDate", "published", f"{_DUBLIN_CORE}date", "updated")
            ),
            "url": url,
            "source": outlet,
            "author": _value(
                entry, f"{_DUBLIN_CORE}creator", f"{_ATOM}author/{_ATOM}name", "author"
            ),
        }
        text = _text(entry, _ENCODED, "content", "description", "summary", *_SUMMARIES)
        text = _READ_ON.sub("", text).strip()
        title = squeezed(_text(entry, "title"))
        yield Document(_value(entry, "guid", "id") or url, title, text, known(meta))


def _escaped(match: re.Match[bytes]) -> bytes:
    if match[0].startswith(b"<"):
        return match[0]
    name = match[1] or b""
    characters = html5.get(name.decode(), "")
    return b"".join(b"&#%d;" % ord(one) for one in characters) or b"&amp;" + name


def _children(parent: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """By name, in the parent's own namespace unless one is given: `media:title` is no title."""
    own = parent.tag[: parent.tag.find("}") + 1]
    for name in names:
        yield from parent.findall(name if name.startswith("{") else own + name)


def _value(parent: Element, *names: str) -> str:
    return next(filter(None, ((one.text or "").strip() for one in _children(parent, names))), "")


def _text(parent: Element, *names: str) -> str:
    return next(filter(None, map(_content, _children(parent, names))), "")


def _content(element: Element) -> str:
    if len(element):
        markup = etree.tostring(element, encoding="unicode", with_tail=False)
        return plain_text(markup[markup.find(">") + 1 : markup.rfind("<")])
    if element.tag.startswith(_ATOM) and "html" not in element.get("type", "text"):
        return squeezed(element.text or "")
    return plain_text(element.text or "")


def _link(entry: Element) -> str:
    links = (
        one for one in _children(entry, ("link",)) if one.get("rel", "alternate") == "alternate"
    )
    return next((one.get("href") or one.text or "" for one in links), "").strip()
