"""Rows of pipe tables, and of a note's lines split by commas, semicolons, tabs or wide gaps."""

import csv
import re
from collections.abc import Sequence

from kbkit.text.inline import without_markup

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"(?=[^|]*\|)(?=[^-]*-)[-|:+ \t]++")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[^\w\s]?[\d.,]+%?")
_HEADER_WORDS = 5
_GAP = "  "
_DELIMITERS = ("|", "\t", _GAP, ";", ",")
_PROPERTY = {"", "property", "field", "attribute", "key", "name", "item", "parameter", "label"}
_VALUE = {"", "value", "values", "detail", "details"}


def is_rule(line: str) -> bool:
    """Whether a line is the `|---|` under a header row."""
    return _RULE.fullmatch(line) is not None


def split_row(row: str, delimiter: str) -> list[str]:
    """A row's cells, as they are written."""
    if delimiter == "|":
        cells = _PIPE.split(row)
        return cells[not cells[0] : -1 if not cells[-1] else None]
    if delimiter == _GAP:
        return re.split(" {2,}", row)
    if '"' not in row or len(row) > csv.field_size_limit() or "\r" in row:
        return row.split(delimiter)
    return next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))


def cells_of(row: str, header: Sequence[str]) -> list[str]:
    """A row's cells without markup."""
    present = [each for each in _DELIMITERS if each in row] or ["|"]
    fitting = (d for d in present if d in "|\t" or len(split_row(row, d)) == len(header))
    return [without_markup(cell) for cell in split_row(row, next(fitting, present[0]))]


def lists_properties(header: Sequence[str]) -> bool:
    """Whether each row is a name and its value, as in an infobox."""
    return len(header) == 2 and header[0].lower() in _PROPERTY and header[1].lower() in _VALUE


def delimiter_of(lines: Sequence[str]) -> str:
    """The delimiter, if these two or three lines are a header and the rows under it."""
    head, *rows = lines
    if "|" in head and is_rule(rows[0]):
        return "|"
    for delimiter in _DELIMITERS:
        if delimiter in head and delimiter in rows[0] and _is_table(head, rows, delimiter):
            return delimiter
    return ""


def _is_table(head: str, rows: Sequence[str], delimiter: str) -> bool:
    names = [name.strip() for name in split_row(head, delimiter)]
    if len(names) < 2 or head[-1] in ".,;:!?" or any(len(n.split()) > _HEADER_WORDS for n in names):
        return False
    rows = [row for row in rows if delimiter in row]
    # Years may head columns, but a lone number beside a name is that name's value.
    if _NUMBER.fullmatch(names[0]) or (len(names) == 2 and _NUMBER.fullmatch(names[1])):
        return False
    if delimiter in "|\t":
        return all(len(split_row(row, delimiter)) <= len(names) for row in rows)
    if any(len(split_row(row, delimiter)) != len(names) for row in rows):
        return False
    if delimiter != _GAP and f"{delimiter} " not in head:
        return True
    # Prose and addresses have commas and gaps too, but no figures in columns.
    has_figures = all(_DIGIT.search(row) or not row.strip("- ") for row in rows)
    return len(rows) > 1 and has_figures and not _DIGIT.search(names[0])
