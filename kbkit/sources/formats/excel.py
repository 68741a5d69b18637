"""Workbooks from Excel and LibreOffice: every visible sheet that has a header."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, time
from functools import partial
from itertools import chain, islice

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from kbkit.files.inputs import FileError, SourceFile, blaming
from kbkit.files.unpacking import unzipped_size
from kbkit.sources.fields import as_label, header_keys
from kbkit.sources.formats.delimited import no_text_column, parse, table_pieces
from kbkit.sources.headers import OPENING_ROWS, likeliest_header, widest
from kbkit.sources.layouts import is_readable
from kbkit.sources.pieces import Piece, ReadOptions
from kbkit.sources.rows import Row
from kbkit.sources.tables import Table, note_header, table_of

__all__ = ["Workbook", "parse", "split"]

logger = logging.getLogger(__name__)

# A workbook's strings, and a sheet's cells, are held in memory all at once.
_UNPACKED_BYTES = 256 << 20


class Sheet:
    """A sheet whose first rows can be looked at before its layout is settled."""

    def __init__(self, source: str, rows: Iterator[Row], width: int = 0) -> None:
        self.source, self._width = source, width
        self.opening = list(islice(rows, OPENING_ROWS))
        self._rest = rows

    def under_header(self, text_fields: Collection[str]) -> Table | None:
        if not (found := likeliest_header(self.opening, text_fields)):
            return None
        at = self.opening.index(header := found[1])
        note_header(self.source, header[0], at > 0)
        # No cell can slip into another's column here, so one past the header is just unnamed.
        rows = ((line, cells + [""] * (self._width - len(cells))) for line, cells in self.rows())
        return table_of(self.source, next(islice(rows, at, None))[1], rows)

    def rows(self) -> Iterator[Row]:
        return chain(self.opening, self._rest)

    def likely_header(self) -> list[str]:
        return widest(self.opening[:5])


class Workbook:
    def __init__(self, file: SourceFile) -> None:
        self._source = file.name
        with blaming(file.name), file.random_access() as whole:
            if unzipped_size(whole) > _UNPACKED_BYTES:
                cause = f"it unpacks to over {_UNPACKED_BYTES >> 20} MiB. Save it as CSV"
                raise FileError(file.name, cause)
            try:
                self._book = CalamineWorkbook.from_filelike(whole)
            except PasswordError:
                raise FileError(file.name, "it has a password. Save a copy without one") from None

    def tables(
        self, text_fields: Collection[str], role: str, suits: Callable[[list[str]], bool] = bool
    ) -> Iterator[Table]:
        """The sheets that name one of `text_fields`. If there are any, the others get a note."""
        passed_over, found = [], False
        for sheet in self._sheets():
            if (table := sheet.under_header(text_fields)) and suits(table.header):
                found = True
                yield table
            else:
                passed_over.append(sheet.source)
        for source in passed_over if found else ():
            logger.info("%s has no %s column, and is passed over.", source, role)

    def first_sheet(self) -> Sheet:
        return next(self._sheets(), Sheet(self._source, iter(())))

    def _sheets(self) -> Iterator[Sheet]:
        """The visible sheets that hold anything."""
        for about in self._book.sheets_metadata:
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                source = f"{self._source}, sheet {about.name}"
                with blaming(source):
                    cells = self._book.get_sheet_by_name(about.name, load_merged_cells=False)
                if (sheet := Sheet(source, _rows(cells.iter_rows()), cells.width)).opening:
                    yield sheet


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    workbook, table = Workbook(file), None
    for table in workbook.tables(
        header_keys(options), "text", partial(is_readable, options=options)
    ):
        yield from table_pieces(table)
    if table is None:
        raise no_text_column(file, options, workbook.first_sheet().likely_header())


def _rows(values: Iterable[Iterable[object]]) -> Iterator[Row]:
    for line, row in enumerate(values, 1):
        cells = list(map(_as_shown, row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def _as_shown(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return as_label(value, "cell") if type(value) is float else str(value)
