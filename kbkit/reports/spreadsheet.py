"""A report's main table as CSV or as an Excel workbook. No text becomes a formula."""

import csv
import io
import re
from datetime import date

from kbkit.files.urls import public_json
from kbkit.reports.plain import printable
from kbkit.reports.report import Report

_FORMULA = re.compile(r"(?![-+]?[\d.,]+(?:%|e-?\d+)?\Z)'*\s*[-=+@\t]")
# Only what Excel would show just as it is written, and so not 007, 1.50 or sixteen digits.
_NUMBER = re.compile(r"(?!-0\Z|.{12})-?(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?")
_DAY = re.compile(r"(?:19[1-9]|20[0-9])[0-9]-[0-9]{2}-[0-9]{2}")
_CELL_CHARACTERS = 32_767
_CUT = " [cut here: a cell holds no more]"
_WIDEST_COLUMN = 70
_MOST_LINES = 8
_LINE_POINTS = 15


def render_csv(report: Report) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([_guarded(_text(value)) for value in row] for row in report.sheet)
    text = out.getvalue()
    # Without the mark, Excel reads UTF-8 as the local code page.
    return text if text.isascii() else f"\ufeff{text}"


def render_xlsx(report: Report) -> bytes:
    from xlsxwriter import Workbook

    header, *rows = ([_text(value) for value in row] for row in report.sheet)
    with Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        bold, wrapped, day = (
            book.add_format({"align": "left", "valign": "top", **style})
            for style in ({"bold": True}, {"text_wrap": True}, {"num_format": "yyyy-mm-dd"})
        )
        sheet = book.add_worksheet("Results")
        for column, (name, *cells) in enumerate(zip(header, *rows, strict=True)):
            sheet.set_column(column, column, min(_WIDEST_COLUMN, 4 + max(map(len, [name, *cells]))))
            sheet.write_string(0, column, name, bold)
            for row, cell in enumerate(cells, 1):
                if _NUMBER.fullmatch(cell):
                    sheet.write_number(row, column, float(cell), wrapped)
                elif found := _day(cell):
                    sheet.write_datetime(row, column, found, day)
                elif cell:
                    sheet.write_string(row, column, _fitted(cell), wrapped)
        for row, cells in enumerate(rows, 1):
            lines = max(len(cell) // _WIDEST_COLUMN + cell.count("\n") + 1 for cell in cells)
            sheet.set_row(row, _LINE_POINTS * min(lines, _MOST_LINES))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
        sheet = book.add_worksheet(report.made_with.title)
        sheet.set_column(0, 0, _WIDEST_COLUMN // 2)
        for row, part in enumerate(report.provenance.items()):
            for column, cell in enumerate(part):
                sheet.write_string(row, column, _text(cell))
    return out.getvalue()


def _text(value: object) -> str:
    if isinstance(value, str):
        return printable(value.replace("\r\n", "\n"))
    return "" if value is None else public_json(value).decode()


def _fitted(text: str) -> str:
    return text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - len(_CUT)] + _CUT


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if _DAY.fullmatch(text) else None
    except ValueError:
        return None
