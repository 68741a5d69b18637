"""Delimited text to rows of cells."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from kbkit.errors import InputError
from kbkit.files.decoding import is_encodable, unix_newlines
from kbkit.files.inputs import SourceFile
from kbkit.sources.cutting import cut
from kbkit.sources.pieces import NOT_UTF8, RECORD_BYTES, TOO_LARGE, Rejected

type Row = tuple[int, list[str]]
"""The number of the line on which a row starts, and its cells."""

SEPARATORS = ("\t", ",", ";", "|")
ONE_COLUMN = "\uffff"
"""A separator that no text holds."""

_COLUMNS = 20_000
_LINES = 2_000_000  # Of one row. Short lines take far more memory than their text.
_UNCLOSED = "a quoted cell is not closed"


def text_lines(file: SourceFile, encoding: str | None) -> Iterator[str]:
    """A file's lines without their ends. Bytes that are not UTF-8 come as lone surrogates."""
    for part in cut(file, encoding):
        if isinstance(part, Rejected):
            raise InputError(str(part))
        text = unix_newlines(part[1].decode(errors="surrogateescape"))
        yield from text.removesuffix("\n").split("\n")


def split_rows(
    lines: Iterable[str], source: str, separator: str, *, width: int = 0, spaced: bool = False
) -> Iterator[Row | Rejected]:
    """Rows with CSV quoting removed. In a TSV, a quote that cannot be quoting is text.

    `width` is the number of columns, and `spaced` says that a space follows each separator.
    """
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_BYTES))
    numbered = enumerate(lines, 1)
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    lenient = separator in ("\t", ONE_COLUMN)

    def following(start: int, first: str) -> Iterator[str]:
        yield first + "\n"
        size = len(first)
        while more := returned.popleft() if returned else next(numbered, None):
            taken.append(more)
            size += len(more[1]) + 1
            is_too_long = size > RECORD_BYTES or len(taken) > _LINES
            if lenient and (is_too_long or _both_whole(first, more[1], separator, width)):
                return
            if is_too_long and source:
                raise InputError(str(Rejected(source, start, f"{_UNCLOSED}, or {TOO_LARGE}")))
            yield more[1] + "\n"

    while current := returned.popleft() if returned else next(numbered, None):
        number, line = current
        # A quoted cell seldom holds a tab, but it was usually quoted because it holds a comma.
        for_csv = spaced or (not lenient and '"' in line)
        cells = [] if for_csv else line.split(separator, _COLUMNS)
        if for_csv or ('"' in line and not _unquote(cells)):
            taken.clear()
            try:
                reader = csv.reader(
                    following(number, line),
                    delimiter=separator,
                    strict=True,
                    skipinitialspace=spaced,
                )
                cells = next(reader)
                line = "".join(cells)
            except csv.Error:
                returned.extendleft(reversed(taken))
                cells = line.split(separator, _COLUMNS)
                if not lenient and (line.count('"') % 2 or len(cells) != width):
                    yield Rejected(source, number, _UNCLOSED)
                    continue
                for at, cell in enumerate(cells):
                    cells[at] = alone[0] if _unquote(alone := [cell]) else cell
        if len(cells) > _COLUMNS:
            yield Rejected(source, number, f"the row has more than {_COLUMNS:,} cells")
        elif not is_encodable(line):
            yield Rejected(source, number, NOT_UTF8)
        else:
            yield number, cells


def _both_whole(first: str, later: str, separator: str, width: int) -> bool:
    """Two lines that each fill every column are two rows, whatever quotes they hold."""
    return first.count(separator) == later.count(separator) == width - 1 > 0


def _unquote(cells: list[str]) -> bool:
    """Remove the quoting in place, unless a quoted cell runs past a separator or the line."""
    for at, cell in enumerate(cells):
        if cell.startswith('"'):
            inner = cell[1:-1]
            if len(cell) < 2 or cell[-1] != '"':
                return False
            if '"' in inner:
                if '"' in inner.replace('""', ""):
                    return False
                inner = inner.replace('""', '"')
            cells[at] = inner
    return True


def opening_rows(lines: Sequence[str], separator: str, *, spaced: bool = False) -> list[Row]:
    """The rows of a file's first lines that are sound and not empty."""
    rows = split_rows(lines, "", separator, spaced=spaced)
    return [row for row in rows if not isinstance(row, Rejected) and "".join(row[1]).strip()]
