"""Templates that hold measures, dates, fractions and places. These are the facts."""

import calendar
import re

from kbkit.sources.wikitext.calls import APART, Call, first_value

_UNITS = {
    "C": "°C",
    "F": "°F",
    "C-change": "°C",
    "F-change": "°F",
    "kn": "knots",
    "acre": "acres",
    "km2": "km²",
    "m2": "m²",
    "m3": "m³",
    "km3": "km³",
    "sqkm": "km²",
    "sqmi": "sq mi",
    "sqft": "sq ft",
    "cuft": "cu ft",
    "LT": "long tons",
    "ST": "short tons",
    "MT": "t",
    "USgal": "US gal",
    "oilbbl": "barrels",
    "Moilbbl": "million barrels",
    "PD/km2": "per km²",
    "Goilbbl": "billion barrels",
    "Tcuft": "trillion cu ft",
    "PD/sqmi": "per sq mi",
}
_POWERS = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "±": " ± ", ",": ", "}
_RANGES |= {word + end: f" {word} " for word in ("to", "and", "or", "by") for end in ("", "(-)")}
_MIXED_NUMBER = re.compile(r"(?<=[0-9])[-+](?=[0-9]+/[0-9])")
_NUMBER = re.compile(r"[-−+]?[0-9.]")


def measure(call: Call) -> str:
    """`8848|m|ft`, `20|-|30|cm` or `6|ft|2|in`, in the unit that the editor gave."""
    values, words, at = call.values, [], 0
    while at + 1 < len(values) and _NUMBER.match(values[at]) and values[at + 1]:
        amount = _MIXED_NUMBER.sub(" ", values[at])
        while at + 3 < len(values) and values[at + 1] in _RANGES:
            amount += _RANGES[values[at + 1]] + _MIXED_NUMBER.sub(" ", values[at + 2])
            at += 2
        unit = values[at + 1]
        if power := next(filter(unit.startswith, _POWERS), ""):
            amount, unit = f"{amount} {_POWERS[power]}", unit.removeprefix(power)
        words += [amount, _UNITS.get(unit, unit)]
        at += 2
    return " ".join(words) or first_value(call)


def quantity(call: Call) -> str:
    get = call.named.get
    errors = "".join(error if error[:1] in "(+-−" else f" ± {error}" for error in call.values[1:])
    power = f"×10^{get('e')}" if get("e") else ""
    unit, per = get("u") or get("ul") or "", get("up") or get("upl")
    return (
        f"{get('p', '')}{first_value(call)}{errors}{power} {unit}{f'/{per}' if per else ''}".strip()
    )


def _spelled_date(parts: list[str], *, day_first: bool) -> str:
    year, month, day = [*parts, "", "", ""][:3]
    if not re.fullmatch(r"-?[0-9]{1,4}", year):
        return year
    if re.fullmatch(r"0?[1-9]|1[0-2]", month):
        month = calendar.month_name[int(month)]
    if day := day.lstrip("0"):
        return f"{day} {month} {year}" if day_first else f"{month} {day}, {year}"
    return f"{month} {year}".strip()


def full_date(call: Call) -> str:
    parts = call.values or [call.named.get(part, "") for part in ("year", "month", "day")]
    if call.name.endswith("year and age"):  # Whose second value may be another year.
        parts = parts[:1]
    return _spelled_date(parts, day_first=call.named.get("df", "n").lower()[:1] in "yd")


def as_of(call: Call) -> str:
    get = call.named.get
    words = "" if get("bare") else "since" if get("since") else "as of"
    date = _spelled_date(call.values, day_first=get("df", "").lower() != "us")
    return get("alt") or f"{words if get('lc') else words.capitalize()} {date}".strip()


def old_style_date(call: Call) -> str:
    return f"{call.value(0)} (O.S. {call.value(2)}) {call.value(1)}"


def fraction(call: Call) -> str:
    """It may follow its whole number, as in `7{{frac|1|2}}`."""
    *whole, above, below = call.values if len(call.values) > 1 else ["1", first_value(call)]
    return APART + " ".join([*whole, f"{above}/{below}"])


def coordinates(call: Call) -> str:
    if call.named.get("display") in ("title", "t"):
        return ""
    text, signs = "", iter("°′″")
    values = [value for value in call.values if value and ":" not in value]
    if len(values) == 2:
        return ", ".join(values)
    for value in values:
        if value in ("N", "S", "E", "W"):
            text, signs = f"{text}{value} ", iter("°′″")
        else:
            text += value + next(signs, "")
    return text.strip()


def height(call: Call) -> str:
    units = ("m", "cm", "ft", "in", "kg", "lb")
    return " ".join(f"{call.named[unit]} {unit}" for unit in units if call.named.get(unit))
