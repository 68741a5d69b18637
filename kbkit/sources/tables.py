"""Delimited text to rows of cells: the separator, the quoting, and which row is the header."""

import csv
import logging
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter

from kbkit.errors import InputError
from kbkit.sources.cutting import cut
from kbkit.sources.decoding import is_encodable, unix_newlines
from kbkit.sources.fields import COMMON_FIELDS, field_key
from kbkit.sources.files import SourceFile
from kbkit.sources.pieces import NOT_UTF8, PIECE_BYTES, RECORD_BYTES, TOO_LARGE, Rejected

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]
"""The number of the line on which a row starts, and its cells."""

Rank = tuple[int, bool]

SEPARATORS = ("\t", ",", ";", "|")
ONE_COLUMN = "\uffff"
"""A separator that no text holds."""
OPENING_ROWS = 60

_COLUMNS = 20_000
_UNCLOSED = "a quoted cell is not closed"
_VALUE = re.compile(r"^[0-9]|[.!?]$|.{50}")


@dataclass(frozen=True, slots=True)
class Table:
    """The rows under a header. A column without a name has `""` in `header`."""

    source: str
    header: list[str]
    rows: Iterator[Row | Rejected]

    def records(self) -> Iterator[tuple[int, dict[str, str]] | Rejected]:
        for row in self.rows:
            yield row if isinstance(row, Rejected) else (row[0], named_cells(self.header, row[1]))


def named_cells(header: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    if "" not in header:
        return dict(zip(header, cells, strict=False))
    pairs = enumerate(zip(header, cells, strict=False), 1)
    return {name or f"column_{at}": cell for at, (name, cell) in pairs if name or cell}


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
            size += len(more[1]) + 64  # Many short lines take more memory than their text.
            if lenient and (size > RECORD_BYTES or _both_whole(first, more[1], separator, width)):
                return
            if size > RECORD_BYTES and source:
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


def likeliest_header(rows: Sequence[Row], text_fields: Collection[str]) -> tuple[Rank, Row] | None:
    """Of the rows that name a text column, the first that names the most usual columns."""
    filled = [[cell for cell in cells if cell.strip()] for _, cells in rows]
    ranked = []
    for at, (row, names) in enumerate(zip(rows, filled, strict=True)):
        keys = {field_key(name) for name in names if len(name) < 200}
        if keys.isdisjoint(text_fields):
            continue
        usual = sum(key in COMMON_FIELDS or key in text_fields for key in keys)
        # The word may be a title above the table, such as "Claims", or a value, such as "Article".
        is_title = names == row[1][:1] and any(len(below) > 1 for below in filled[at + 1 : at + 2])
        follows_row = any(len(above) >= len(names) > 1 for above in filled[:at])
        if not is_title and not (usual == 1 and follows_row and any(map(_VALUE.search, names))):
            ranked.append(((usual, len(names) > 1), row))
    return max(ranked, key=itemgetter(0), default=None)


def find_header(lines: Sequence[str], text_fields: Collection[str]) -> tuple[str, Row] | None:
    """The separator and the header, among a file's first lines."""
    best, best_rank = None, (0, False)
    for separator in (ONE_COLUMN, *SEPARATORS):
        rows = opening_rows(lines, separator, spaced=separator in ",;")
        if not (found := likeliest_header(rows, text_fields)) or found[0] <= best_rank:
            continue
        line, cells = found[1]
        below = [text for text in lines[line:] if text.strip()]
        if len(cells) > 1 or (is_prose(below[:1]) and not set(SEPARATORS) & set(cells[0])):
            best, best_rank = (separator, found[1]), found[0]
    return best


def is_table(lines: Sequence[str], text_fields: Collection[str]) -> bool:
    """Whether text whose file name says nothing has a header with even columns under it."""
    if not (found := find_header(lines, text_fields)):
        return False
    separator, (line, header) = found
    named = len(list(filter(str.strip, header)))
    rows = opening_rows(lines, separator, spaced=_is_spaced(lines[line - 1], separator))
    even = [named <= len(cells) <= len(header) + (not cells[-1]) for at, cells in rows if at > line]
    is_sentence = lines[line - 1].rstrip().endswith((".", "!", "?", ":"))
    return named > 1 and not is_sentence and 2 * sum(even) > len(even)


def _is_spaced(header: str, separator: str) -> bool:
    return separator != "\t" and f"{separator} " in header


def is_id_and_text(lines: Sequence[str]) -> bool:
    """Whether this is a TSV of ids and texts without a header, as MS MARCO's files are."""
    rows = [line.split("\t") for line in lines if line.strip()]
    return bool(rows) and all(
        len(cells) == 2 and re.fullmatch(r"[^\s0-9]*[0-9]\S*", cells[0]) for cells in rows
    )


def is_prose(lines: Sequence[str]) -> bool:
    """Whether every separator in these lines is quoted, or is a sentence's punctuation."""
    return all(
        len(cells) == 1
        for separator in SEPARATORS
        for _, cells in opening_rows([_without_punctuation(line) for line in lines], separator)
    )


def _without_punctuation(line: str) -> str:
    return re.sub(r"[,;] |(?<=[0-9]),(?=[0-9]{3}\b)", " ", line)


class Delimited:
    """A CSV or TSV file whose first lines can be looked at before its layout is settled."""

    def __init__(self, file: SourceFile, encoding: str | None) -> None:
        self._source = file.name
        self._rest = text_lines(file, encoding)
        self.opening: list[str] = []
        for line in islice(self._rest, OPENING_ROWS):
            self.opening.append(line)
            if len(line) > PIECE_BYTES:
                break

    def under_header(self, text_fields: Collection[str]) -> Table | None:
        """The table, if one of the first rows names one of `text_fields`."""
        if not (found := find_header(self.opening, text_fields)):
            return None
        separator, (line, cells) = found
        spaced = _is_spaced(self.opening[line - 1], separator)
        note_header(self._source, line, any(map(str.strip, self.opening[: line - 1])))
        self.opening[:line] = [""] * line
        rows = split_rows(self.lines(), self._source, separator, width=len(cells), spaced=spaced)
        return table_of(self._source, cells, rows)

    def with_columns(self, header: list[str], separator: str) -> Table:
        """The table of a file that has no header."""
        rows = split_rows(self.lines(), self._source, separator, width=len(header))
        return table_of(self._source, header, rows)

    def lines(self) -> Iterator[str]:
        return chain(self.opening, self._rest)

    def likely_header(self) -> list[str]:
        """The first of the widest rows, for a message."""
        rows = (cells for mark in SEPARATORS for _, cells in opening_rows(self.opening[:5], mark))
        return max(rows, key=len, default=[])


def note_header(source: str, line: int, has_text_above: bool) -> None:
    if has_text_above:
        logger.info("%s: the header is on line %d, and what is above it is not read.", source, line)


def table_of(source: str, header: Sequence[str], rows: Iterable[Row | Rejected]) -> Table:
    """Give each column a name of its own, and pass over empty rows and repeats of the header."""
    names: dict[str | int, str] = {}
    for at, cell in enumerate(header):
        name = cell.strip().lstrip("\ufeff")
        name = f"{name}_{at + 1}" if name in names else name
        names[name or at] = name
    return Table(source, list(names.values()), _body(source, list(header), rows))


def _body(
    source: str, header: list[str], rows: Iterable[Row | Rejected]
) -> Iterator[Row | Rejected]:
    width = len(header)
    for row in rows:
        if isinstance(row, Rejected):
            yield row
            continue
        line, cells = row
        if len(cells) > width and "".join(cells[width:]).strip():
            cause = (
                f"the row has {len(cells)} cells and the header has {width}."
                " Put quotes around a cell that holds the separator"
            )
            yield Rejected(source, line, cause)
        elif any(map(str.strip, cells)) and cells != header:
            yield row
