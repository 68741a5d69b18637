"""Dates as people and feeds spell them."""

import calendar
import re
import warnings
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

_ISO = re.compile(
    r"([12]\d{3})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ].*)?)?)?|([12]\d{3})(\d\d)(\d\d)"
)
_EPOCH = re.compile(r"(\d{9,10})(?:\d{3})?")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{2,4}")
_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{2,4}")
_DATE_FIELDS = (
    "date", "published", "publishedat", "publisheddate", "publicationdate", "publishdate",
    "pubdate", "datepublished", "datetime", "timestamp", "createdat", "created", "year",
)  # fmt: skip


class Period(NamedTuple):
    """The first and last day that a written date can mean."""

    first: date
    last: date


@lru_cache(maxsize=1 << 16)
def readings(written: str, day_first: bool | None = None) -> tuple[Period, ...]:
    """Each way to read a date, earliest first: `01/02/2024` has two, and a non-date has none."""
    written = written.strip().removesuffix(".0")
    try:
        if iso := _ISO.fullmatch(written):
            return (_period(*(int(part) for part in iso.groups() if part)),)
        if epoch := _EPOCH.fullmatch(written):
            return (_period(*datetime.fromtimestamp(int(epoch[1]), UTC).timetuple()[:3]),)
        if len(written) > 64 or written.isdigit():
            return ()
        orders = [True] if _DOTTED.match(written) else [False, True]
        if day_first is not None and _SLASHED.match(written):
            orders = [day_first]
        return tuple(sorted({_spelled(written, order) for order in orders}))
    except ValueError, ArithmeticError:
        return ()


def date_of(meta: Mapping[str, object]) -> Period | None:
    """The days that a document's or a claim's date can mean, if it has one."""
    for field in _date_fields(tuple(meta)):
        if found := readings(str(meta[field])):
            return Period(found[0].first, found[-1].last)
    return None


@lru_cache(maxsize=1024)
def _date_fields(fields: tuple[str, ...]) -> list[str]:
    bare = {"".join(filter(str.isalpha, str(field).lower())): field for field in fields}
    return [bare[name] for name in _DATE_FIELDS if name in bare]


def is_day_first(column: Iterable[str]) -> bool | None:
    """The order that dates such as `13/01/2024` show, if some show it and they agree."""
    pairs = [(int(each[1]), int(each[2])) for each in map(_SLASHED.match, column) if each]
    orders = {
        first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second)
    }
    return orders.pop() if len(orders) == 1 else None


def _period(year: int, month: int | None = None, day: int | None = None) -> Period:
    if month is None:
        return Period(date(year, 1, 1), date(year, 12, 31))
    if day is None:
        return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))
    return Period(date(year, month, day), date(year, month, day))


def _spelled(written: str, day_first: bool) -> Period:
    from dateutil.parser import parse

    # A part that the text leaves out is one that follows the default.
    with warnings.catch_warnings(action="ignore"):
        one, other = (
            parse(written, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    if one.year != other.year:
        raise ValueError("no year")
    # Documents and claims are not dated years ahead, so 68 is 1968.
    is_last_century = one.year > date.today().year + 1 and str(one.year) not in written
    return _period(
        one.year - 100 * is_last_century,
        one.month if one.month == other.month else None,
        one.day if one.day == other.day else None,
    )
