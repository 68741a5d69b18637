"""Excel workbooks: every visible sheet that has a header."""

import logging
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, time
from itertools import chain, islice

import openpyxl

from kbkit.errors import InputError
from kbkit.sources.fields import as_label, header_keys
from kbkit.sources.files import SourceFile, blaming
from kbkit.sources.formats.delimited import no_text_column, parse, table_pieces
from kbkit.sources.pieces import Piece, ReadOptions
from kbkit.sources.tables import OPENING_ROWS, Row, Table, likeliest_header, note_header, table_of

__all__ = ["Sheet", "parse", "sheets", "split"]

logger = logging.getLogger(__name__)

# A workbook's strings are held in memory all at once.
_UNPACKED_BYTES = 256 << 20


class Sheet:
    """A sheet whose first rows can be looked at before its layout is settled."""

    def __init__(self, source: str, rows: Iterator[Row]) -> None:
        self.source = source
        self.opening = list(islice(rows, OPENING_ROWS))
        self._rest = rows

    def under_header(self, text_fields: Collection[str]) -> Table | None:
        if not (found := likeliest_header(self.opening, text_fields)):
            return None
        at = self.opening.index(header := found[1])
        note_header(self.source, header[0], at > 0)
        # No cell can slip into another's column here, so one past the header is just unnamed.
        width = max(len(cells) for _, cells in self.opening)
        rows = ((line, cells + [""] * (width - len(cells))) for line, cells in self.rows())
        return table_of(self.source, next(islice(rows, at, None))[1], rows)

    def rows(self) -> Iterator[Row]:
        return chain(self.opening, self._rest)

    def likely_header(self) -> list[str]:
        return max((cells for _, cells in self.opening[:5]), key=len, default=[])


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    passed_over, found = [], False
    for sheet in sheets(file):
        if table := sheet.under_header(header_keys(options)):
            found = True
            yield from table_pieces(table)
        else:
            passed_over.append(sheet)
    if not found:
        raise no_text_column(file, options, passed_over[0].likely_header() if passed_over else [])
    for sheet in passed_over:
        logger.info("%s has no text column, and is passed over.", sheet.source)


def sheets(file: SourceFile) -> Iterator[Sheet]:
    """The visible sheets that hold anything."""
    with blaming(file.name), file.random_access() as whole:
        archive = zipfile.ZipFile(whole)
        if sum(part.file_size for part in archive.infolist()) > _UNPACKED_BYTES:
            raise InputError(f"{file.name} unpacks to over {_UNPACKED_BYTES >> 20} MiB. Use CSV")
        for part in archive.infolist():
            with archive.open(part) as content:
                if (
                    b"<!DOCTYPE" in content.read(4096).replace(b"\0", b"")
                    and "xl/" in part.filename
                ):
                    raise InputError(f"{file.name} declares XML entities, which are not expanded")
        with warnings.catch_warnings(action="ignore"):  # About styles and other things unread.
            workbook = openpyxl.load_workbook(whole, read_only=True, data_only=True)
        for worksheet in workbook.worksheets:
            if worksheet.sheet_state == "visible":
                worksheet.reset_dimensions()  # Some programs record too small a range.
                source = f"{file.name}, sheet {worksheet.title}"
                sheet = Sheet(source, _rows(source, worksheet.iter_rows(values_only=True)))
                if sheet.opening:
                    yield sheet


def _rows(source: str, values: Iterable[Iterable[object]]) -> Iterator[Row]:
    with blaming(source):
        for line, row in enumerate(values, 1):
            cells = list(map(_as_shown, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells


def _as_shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str):
        return value.replace("_x000D_", "").replace("\r\n", "\n")
    return as_label(value, "cell") if value is None or type(value) is float else str(value)
