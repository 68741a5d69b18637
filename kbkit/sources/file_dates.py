"""The dates that PDF, Word and RTF files keep among their properties."""

import re
from datetime import date

_STAMP = re.compile(r"\s*(?:D:)?([0-9]{4})-?([0-9]{2})-?([0-9]{2})")
# What programs write in place of a date: the epochs, ReportLab's, and python-docx's template's.
_PLACEHOLDERS = {"1980-01-01", "2000-01-01", "2013-12-23"}


def stated_day(stamp: str | None) -> str:
    """The day of an ISO or a PDF time stamp, or nothing if it is no real one."""
    try:
        day = date(*map(int, parts.groups())) if (parts := _STAMP.match(stamp or "")) else date.min
    except ValueError:
        return ""
    return "" if day.year < 1980 or str(day) in _PLACEHOLDERS else str(day)
