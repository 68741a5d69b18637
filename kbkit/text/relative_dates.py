"""Words such as "last year" and "yesterday", resolved from the date of the text."""

import re
from datetime import date, timedelta

from kbkit.text.dates import Period
from kbkit.text.quantities.words import CARDINALS, MONTHS, any_of, listed, table

_WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday")
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS = table({
    "the_day_before_yesterday": -2, "yesterday last_night": -1, "tomorrow": 1,
    "tonight this_morning this_afternoon this_evening earlier_today later_today": 0,
    "the_day_after_tomorrow": 2,
})  # fmt: skip
_DETERMINERS = listed("the a its his her their our my your whose every very")
"""After these, "last year" is a final year or a stretch of twelve months."""
_PREPOSITIONS = listed("""since until till by from to of for before after in on during through
    throughout between with over""")

_RELATIVE = re.compile(
    rf"(?:(?P<lead>\b{any_of(_DETERMINERS + _PREPOSITIONS)}|['’]s|\b{any_of(MONTHS)})[ -])?"
    rf"\b(?:(?P<named>{any_of(_DAYS)})(?: morning| afternoon| evening)?"
    rf"|(?:(?:earlier|later) |(?P<part>early |late ))?(?P<step>{any_of(_STEPS)}) "
    rf"(?P<unit>year|month|{any_of(_WEEKDAYS + MONTHS)})(?! of\b|-|,? \d{{4}}| \d\d?\b)"
    rf"|(?<![\w,.-])(?P<count>\d{{1,2}}|an?|{any_of(CARDINALS)}) (?P<units>year|month|day)s? ago"
    rf")\b(?P<owns> ?['’]s\b)?",
    re.IGNORECASE | re.ASCII,
)
_INEXACT = re.compile(
    r"\b(?:than|over|about|around|nearly|almost|least|some|to|or|half|and|hundred|\w+ty) $",
    re.IGNORECASE,
)
_INSIDE = re.compile(r"[a-z] $")


def with_absolute_dates(text: str, day: date | Period | None) -> str:
    """The text with "last year" as "in 2021", as far as the precision of its date allows."""
    if day is None:
        return text
    period = Period(day, day) if isinstance(day, date) else day
    return _RELATIVE.sub(lambda found: _resolved(found, period), text)


def _resolved(found: re.Match[str], period: Period) -> str:
    lead = (found["lead"] or "").lower()
    if _is_no_date(found, lead):
        return found[0]
    try:
        first, last = (_meant(found, day) for day in period)
    except ValueError, OverflowError:
        return found[0]
    if first != last or not first:
        return found[0]
    preposition, when = first
    when = (found["part"] or "").lower() + when
    before = f"{found['lead']} " if lead else ""
    if found["owns"]:
        return f"{before}{when}'s"
    if lead in _PREPOSITIONS or (lead in MONTHS and when.isdigit()):
        return before + when
    opens = not lead and found[0].split()[0].istitle()
    return f"{before}{preposition.title() if opens else preposition} {when}"


def _is_no_date(found: re.Match[str], lead: str) -> bool:
    """Whether it is "its last year", "over two years ago", or a title such as Yesterday."""
    text = found.string
    if found["count"]:
        return bool(_INEXACT.search(text, max(0, found.start("count") - 12), found.start("count")))
    words = found["named"] or found["step"]
    start = found.start("named" if found["named"] else "step")
    titled = words[0].isupper() and words[1].islower() and _INSIDE.search(text, start - 2, start)
    final = words.lower().startswith(("last", "next")) and lead in (*_DETERMINERS, "'s", "’s")
    return bool(titled or final)


def _meant(found: re.Match[str], today: date) -> tuple[str, str] | None:
    """The preposition and the date, or None where people differ on what is meant."""
    if found["named"]:
        return _day(today + timedelta(_DAYS[found["named"].lower()]))
    if count := (found["count"] or "").lower():
        unit, step = found["units"], -(int(count) if count.isdigit() else CARDINALS.get(count, 1))
    else:
        unit, step = found["unit"], _STEPS[found["step"].lower()]
    match unit.lower():
        case "year":
            return "in", str(today.year + step)
        case "month":
            year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
            return "in", f"{MONTHS[month].title()} {year}"
        case "day":
            return _day(today + timedelta(step))
        case name if name in _WEEKDAYS and step:
            apart = (_WEEKDAYS.index(name) - today.weekday()) * step % 7 or 7
            return _day(today + timedelta(apart * step))
        case name if name in MONTHS and step and (unit.istitle() or name not in ("may", "march")):
            passed = (MONTHS.index(name) + 1 - today.month) * step <= 0
            return "in", f"{name.title()} {today.year + step * passed}"
    return None


def _day(day: date) -> tuple[str, str]:
    return "on", f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"
