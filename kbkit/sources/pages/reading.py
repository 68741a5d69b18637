"""An HTML tree as blocks: headings, paragraphs, the items of lists, and tables."""

from collections.abc import Iterable
from unicodedata import normalize

from kbkit.sources import blocks
from kbkit.sources.pages.flow import BREAK, Block, Flow
from kbkit.sources.pages.tree import parsed
from kbkit.sources.raised import raised, resolved
from kbkit.sources.xml_records import Element

_UNREAD = {
    *("head", "title", "script", "style", "template", "svg", "select", "textarea", "iframe"),
    *("object", "audio", "video", "canvas", "datalist", "img", "input"),
}
_CONTAINERS = {
    *("p", "div", "hr", "blockquote", "section", "article", "figure", "figcaption", "center"),
    *("header", "footer", "main", "nav", "aside", "address", "form", "fieldset", "legend", "body"),
    *("tr", "td", "th", "caption", "dt", "dd", "summary", "noscript", "dialog", "hgroup"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LAYOUT_CELL = 600
_TERM_LENGTH = 120


def title_and_text(markup: str, title: str = "") -> tuple[str, str]:
    """All that some HTML shows. An opening heading is the title, unless there is another."""
    found = [] if (tree := parsed(markup)) is None else read(tree)
    if found and found[0].element.tag == "h1" and title in ("", resolved(found[0].words)):
        title = resolved(found.pop(0).words)
    return title, written(found) or title


def fragment_text(markup: str) -> str:
    return "" if (tree := parsed(markup)) is None else written(read(tree))


def written(found: Iterable[Block]) -> str:
    return resolved(normalize("NFC", blocks.joined(map(str, found))))


def read(element: Element, depth: int = 0, is_link: bool = False) -> list[Block]:
    """The blocks inside an element, which lies in `depth` items of lists."""
    flow = Flow(element, depth)
    _walk(element, flow, is_link, False)
    flow.close()
    return flow.done


def _walk(element: Element, flow: Flow, is_link: bool, is_bold: bool) -> None:
    if text := element.text:
        flow.add(text, is_link, is_bold)
    for child in element:
        tag = child.tag
        if tag in _CONTAINERS or tag in _HEADINGS or tag in _STRUCTURES:
            flow.close()
            flow.done += _container(child, flow.depth, is_link)
        elif tag == "br":
            flow.parts.append(BREAK)
        elif tag == "sup" or (tag == "span" and child.get("class") in ("num", "numerator")):
            text = "".join(map(str, child.itertext()))
            is_raised = tag == "sup" or (child.tail or "").startswith(("/", "⁄"))
            flow.add(raised(text) if is_raised else text, is_link, is_bold)
        elif tag not in _UNREAD:
            flow.parts.append("“" * (tag == "q"))
            _walk(child, flow, is_link or tag == "a", is_bold or tag in ("b", "strong"))
            flow.parts.append("”" * (tag == "q"))
        if text := child.tail:
            flow.add(text, is_link, is_bold)


def _container(element: Element, depth: int, is_link: bool) -> list[Block]:
    if structure := _STRUCTURES.get(element.tag):
        return structure(element, depth)
    found = read(element, depth, is_link)
    if found and (level := _HEADINGS.get(element.tag)):
        # A heading that is never closed holds the paragraphs after it.
        own = [each for each in found if each.element is element] or found[:1]
        if own == found[: len(own)]:
            words = " ".join(each.words for each in own)
            title = Block("heading", words, element, own[0].linked)
            title.written = blocks.heading(level, words)
            return [title, *found[len(own) :]]
    return found


def _list(element: Element, depth: int) -> list[Block]:
    if all(child.tag != "li" for child in element):
        return read(element, depth)
    found, number = [], _integer(element.get("start"), 1)
    found += _loose(element.text, element)
    for child in element:
        if child.tag == "li":
            number = _integer(child.get("value"), number)
            found += _item(child, depth, number if element.tag == "ol" else None)
            number += 1
        elif child.tag not in _UNREAD:
            found += _container(child, depth + (child.tag in ("ul", "ol")), False)
        found += _loose(child.tail, element)
    return found


def _loose(text: str | None, element: Element) -> list[Block]:
    return [Block("paragraph", " ".join(text.split()), element)] if text and text.strip() else []


def _item(element: Element, depth: int, number: int | None = None) -> list[Block]:
    found = read(element, depth + 1)
    end = next((at for at, each in enumerate(found) if each.kind != "paragraph"), len(found))
    if not end:
        return found
    words = blocks.one_line(each.words for each in found[:end])
    line = blocks.item(words, depth, number)
    return [Block("item", words, element, _linked(found[:end]), written=line), *found[end:]]


def _definitions(element: Element, depth: int) -> list[Block]:
    """A term goes in front of what defines it, and a question stands above its answer."""
    found: list[Block] = []
    term = None
    for each in read(element, depth):
        if _is_term(each.element, element):
            found.append(term := each)
            each.is_bold = False
        elif term and not term.words.endswith("?") and len(term.words) < _TERM_LENGTH:
            label = term.words.removesuffix(":") + ":"
            if each.kind == "paragraph" and len(each.written) < len(each.words) + _TERM_LENGTH:
                each.written = blocks.paragraph(f"{label} {each.written or each.words}")
            if found[-1] is term:
                term.written = blocks.paragraph(label)
                found[-1:] = [] if each.written.removeprefix("\\").startswith(label) else [term]
            found.append(each)
        else:
            found.append(each)
    return found


def _is_term(element: Element, within: Element) -> bool:
    parent = element.getparent()
    if element.tag not in ("dt", "summary"):
        return parent is not None and parent.tag in ("dt", "summary") and _is_term(parent, within)
    return next(element.iterancestors("dl", "details"), None) is within


def _code(element: Element, depth: int) -> list[Block]:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    lines = blocks.unwrapped("".join(map(str, element.itertext())))
    return [Block("paragraph", line, element, written=line) for line in lines]


def _table(element: Element, depth: int) -> list[Block]:
    """A table that only lays out the page is read as the blocks in its cells."""
    if element.get("role") in ("presentation", "none") or not _is_regular(element):
        return read(element, depth)
    groups = sorted(element, key=lambda group: {"thead": -1, "tfoot": 1}.get(group.tag, 0))
    rows = [
        [(cell, group.tag == "thead", read(cell)) for cell in row.iterchildren("td", "th")]
        for group in groups
        if group.tag in ("thead", "tbody", "tfoot", "tr")
        for row in (group, *group.iterchildren("tr"))
        if row.tag == "tr" or next(row.iterchildren("td", "th"), None) is not None
    ]
    caption = [each for one in element.iterchildren("caption") for each in read(one)]
    found = caption + [each for row in rows for _, _, inside in row for each in inside]
    cells = [[_cell(*each) for each in row] for row in rows]
    has_header = any(cell.tag == "th" or is_head for row in rows for cell, is_head, _ in row)
    is_layout = any(each.kind in ("table", "heading") for each in found) or any(
        len(cell.text) > _LAYOUT_CELL for row in cells for cell in row
    )
    if max(map(len, cells), default=0) < 2 or not found or (is_layout and not has_header):
        return found
    text = blocks.table(cells, " ".join(each.words for each in caption))
    words = blocks.one_line(each.words for each in found)
    return [Block("table", words, element, _linked(found), written=text)]


def _is_regular(part: Element) -> bool:
    """Whether all of a table's text lies in cells, and so would be read."""
    allowed = _TABLE_PARTS[part.tag]
    for child in part:
        if child.tag in allowed:
            is_read = child.tag not in _TABLE_PARTS or _is_regular(child)
        else:
            is_read = child.tag in _UNREAD or not any(map(str.strip, map(str, child.itertext())))
        if not is_read or (child.tail or "").strip():
            return False
    return not (part.text or "").strip()


def _cell(element: Element, is_in_head: bool, inside: list[Block]) -> blocks.Cell:
    return blocks.Cell(
        blocks.one_line(each.words for each in inside),
        _integer(element.get("colspan"), 1),
        _integer(element.get("rowspan"), 1),
        is_in_head or element.tag == "th" or (bool(inside) and all(b.is_bold for b in inside)),
    )


def _linked(found: list[Block]) -> float:
    return sum(b.linked * len(b.words) for b in found) / sum(len(b.words) for b in found)


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and len(text) < 10 and text.strip().isdecimal() else default


_TABLE_PARTS = {
    "table": ("caption", "thead", "tbody", "tfoot", "tr"),
    **dict.fromkeys(["thead", "tbody", "tfoot"], ("tr", "td", "th")),
    "tr": ("td", "th"),
}
_STRUCTURES = {
    **dict.fromkeys(["ul", "ol", "menu"], _list),
    **dict.fromkeys(["dl", "details"], _definitions),
    "li": lambda element, depth: _item(element, depth),
    "pre": _code,
    "table": _table,
}
