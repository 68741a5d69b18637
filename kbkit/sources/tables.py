"""Rows of cells under a header."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from kbkit.files.decoding import is_encodable
from kbkit.files.inputs import FileError, SourceFile
from kbkit.sources.headers import OPENING_ROWS, find_header, is_spaced, widest
from kbkit.sources.pieces import NOT_UTF8, PIECE_BYTES, Rejected
from kbkit.sources.rows import SEPARATORS, Row, opening_rows, split_rows, text_lines

logger = logging.getLogger(__name__)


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
        spaced = is_spaced(self.opening[line - 1], separator)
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
        if not all(map(is_encodable, self.opening)):
            raise FileError(self._source, NOT_UTF8)
        return widest(
            row for mark in SEPARATORS for row in opening_rows(self.opening[:8], mark)[:5]
        )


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
