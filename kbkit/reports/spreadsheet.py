"""A report's main table as CSV."""

import csv
import io
import re

import msgspec

from kbkit.reports.plain import printable
from kbkit.reports.report import Report

_FORMULA = re.compile(r"(?![-+]?[\d.,]+%?\Z)'*\s*[-=+@\t]")


def render(report: Report) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in report.sheet)
    text = out.getvalue()
    # Without the mark, Excel reads UTF-8 as the local code page.
    return text if text.isascii() else f"\ufeff{text}"


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else msgspec.json.encode(value).decode()
    text = printable(value.replace("\r\n", "\n"))
    return f"'{text}" if _FORMULA.match(text) else text
