"""Infoboxes as tables of names and values.

One may lie inside another, so until all templates are expanded each travels as one line, with
control characters between its parts and none of wikitext's bars.
"""

import re

from kbkit.sources.blocks import properties
from kbkit.sources.wikitext.calls import BREAK, Call
from kbkit.sources.wikitext.tidying import tidied, tidied_cell

INFOBOX = re.compile(
    r"infobox|ficha de |info/|(?:automatic )?taxobox$|(?:sub)?speciesbox$|chembox|drugbox$|geobox"
)
CAPTION = "Infobox"
"""Without one, the last sentence of the lead would be taken to introduce the table."""
NAME_MARK = "\x03"

_VALUE_MARK = "\x04"
# Parameters that say how the box looks, or that belong to a picture.
_PRESENTATION = re.compile(
    r"(?:^| )(?:image\w*|img|logo|photo|picture|map\w*|pushpin|caption|alt|signature|upright|icon"
    r"|embed\w*|child|module|(?:foot)?notes?|refs?|bg\w*|display|align|pref|\w*link|file|colspan"
    r"|\w+(?:style|class|fields|size)|lat(?:[dms]|ns)|long(?:[dms]|ew)|verifiedrevid)(?: |\d|$)",
    re.IGNORECASE,
)
_NOT_A_FACT = re.compile(
    r"(?i)auto|[0-9]+ ?px|#[0-9a-f]{3,6}|.*\.(?:jpe?g|png|svg|gif|og[ag]|tiff?)"
)
_WORD_GAP = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_PARAMETER = re.compile(r"[\w() /.-]{1,60}")
# `leader_title2 = Mayor` names the value of `leader_name2`.
_NAMING = re.compile(r"(.*?)(title|type|event|label|name)( ?(?:sec)?[0-9]*)")
_NAMED = {"title": ("name", "date"), "type": ("name", ""), "event": ("date",), "label": ("data",)}
_NAMED |= {"name": ("info",)}
_OF_OFFICE = re.compile(r"(term start|term end|predecessor|successor|order)([0-9]*)")
_NUMBERED = re.compile(r"(?<=[a-z]{3})(?=[0-9]+$)")
_UNITS = {"ft": "(ft)", "m": "(m)", "km": "(km)", "km2": "(km²)", "kg": "(kg)", "cm": "(cm)"}


def packed_infobox(call: Call) -> str:
    values = {
        _WORD_GAP.sub(" ", name): value
        for name, value in call.named.items()
        if value and _PARAMETER.fullmatch(name)
    }
    labels, used = _labels(values)
    parts = []
    for name, value in values.items():
        own, mark, inner = value.replace("\n", BREAK).partition(NAME_MARK)
        if not (name in used or _PRESENTATION.search(name) or _NOT_A_FACT.fullmatch(own)):
            parts += [NAME_MARK, labels.get(name) or _spelled(name), _VALUE_MARK, own]
        parts += [mark, inner]
    return f"\n{''.join(parts)}\n"


def _labels(values: dict[str, str]) -> tuple[dict[str, str], set[str]]:
    """The names that some parameters give to others, and the parameters that only do that."""
    labels, used = {}, set()
    for name, value in values.items():
        if naming := _NAMING.fullmatch(name):
            stem, role, number = naming.groups()
            others = (f"{stem}{other}".strip() + number for other in _NAMED[role])
            if (stem or number) and (named := next(filter(values.__contains__, others), None)):
                labels[named] = _one_line(value)
                used.add(name)
        elif (part := _OF_OFFICE.fullmatch(name)) and (office := values.get(f"office{part[2]}")):
            labels[name] = f"{_one_line(office)}: {part[1]}"
    return labels, used


def _one_line(value: str) -> str:
    return value.partition(NAME_MARK)[0].replace("\n", " ")


def _spelled(name: str) -> str:
    stem, _, last = name.rpartition(" ")
    name = f"{stem} {_UNITS[last]}" if stem and last in _UNITS else _NUMBERED.sub(" ", name)
    return name[0].upper() + name[1:]


def infobox_table(line: str) -> str:
    pairs = (part.partition(_VALUE_MARK) for part in line.split(NAME_MARK))
    return properties(((tidied(name), tidied_cell(value)) for name, _, value in pairs), CAPTION)


def without_marks(text: str) -> str:
    """For a box that lies in a table's cell, where it can only be running text."""
    return text.replace(NAME_MARK, BREAK).replace(_VALUE_MARK, ": ")
