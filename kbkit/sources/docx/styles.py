"""What Word's styles and lists make of a paragraph or a run."""

import re
from collections import defaultdict

from kbkit.sources.xml_records import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"

type Properties = dict[str, str]
"""By tag, without the namespace. A switch that is on has the value "1"."""

_OFF = ("0", "false", "off", "none")
_HEADING = re.compile(r"heading ?([1-9])", re.IGNORECASE)
_LEVEL = re.compile(r"%([1-9])")
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv")]
_STYLE_CHAIN = 20


def properties(element: Element | None) -> Properties:
    found: Properties = {}
    for child in () if element is None else element:
        if child.tag == f"{W}numPr":
            found |= properties(child)
        else:
            found[child.tag.removeprefix(W)] = child.get(VALUE, "1")
    return found


def is_on(found: Properties, *names: str) -> bool:
    return any(found[name] not in _OFF for name in names if name in found)


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 10 and text.removeprefix("-").isdecimal() else default


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterchildren(f"{W}style")
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles}
        self._known: dict[str, Properties] = {"": {}}

    def of(self, name: str) -> Properties:
        """A style's properties, with those that it inherits. A title is at outline level -1."""
        if name not in self._known:
            found: Properties = {}
            base = name
            for _ in range(_STYLE_CHAIN):  # Styles can be based on each other in a circle.
                style = self._styles.get(base)
                own = properties(style)
                label = own.get("name", base)
                if heading := _HEADING.fullmatch(label):
                    found.setdefault("outlineLvl", str(int(heading[1]) - 1))
                elif label.lower() == "title" and base == name:
                    found["outlineLvl"] = "-1"
                elif label.lower().startswith(("footnote ref", "endnote ref")):
                    found["noteMark"] = "1"
                if style is None:
                    break
                found = (
                    properties(style.find(f"{W}pPr")) | properties(style.find(f"{W}rPr")) | found
                )
                if style.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None:
                    found["firstRow"] = "1"
                base = own.get("basedOn", "")
            self._known[name] = found
        return self._known[name]


class Numbering:
    """Counts the items of each list, as the file stores no numbers."""

    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, Properties]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        if root is None:
            return
        kinds = {
            kind.get(f"{W}abstractNumId"): _levels(kind)
            for kind in root.iterchildren(f"{W}abstractNum")
        }
        for each in root.iterchildren(f"{W}num"):
            name, kind = each.get(f"{W}numId", ""), properties(each).get("abstractNumId", "")
            self._lists[name] = kind, kinds.get(kind, {}) | _levels(each)
            for change in each.iterchildren(f"{W}lvlOverride"):
                if start := properties(change).get("startOverride"):
                    self._restarts[name, integer(change.get(f"{W}ilvl"))] = integer(start)

    def next_label(self, name: str, level: int) -> str | None:
        """Such as `3.`, `2.1` or `(a)`. A bullet is empty, and `None` is no item at all."""
        if name not in self._lists:
            return None
        kind, levels = self._lists[name]
        own, counts = levels.get(level, {}), self._counts[kind]
        following = counts[level] + 1 if level in counts else integer(own.get("start"), 1)
        counts[level] = self._restarts.pop((name, level), following)
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]
        if own.get("numFmt", "bullet") in ("bullet", "none"):
            return ""

        def spelled(place: re.Match[str]) -> str:
            outer = levels.get(at := int(place[1]) - 1, {})
            count = counts.get(at, integer(outer.get("start"), 1))
            return _spelled(count, "" if is_on(own, "isLgl") else outer.get("numFmt", ""))

        return _LEVEL.sub(spelled, own.get("lvlText", f"%{level + 1}.")[:40]).strip()


def _levels(parent: Element) -> dict[int, Properties]:
    levels = ((integer(each.get(f"{W}ilvl")), each) for each in parent.iter(f"{W}lvl"))
    return {level: properties(each) for level, each in levels if 0 <= level < 9}


def _spelled(count: int, style: str) -> str:
    text = str(count)
    if style.endswith("Letter") and 0 < count < 100:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif style.endswith("Roman") and 0 < count < 400:
        text = ""
        for value, letters in [*_ROMAN, (1, "i")]:
            times, count = divmod(count, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
