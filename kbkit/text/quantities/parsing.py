"""The quantities of a text: figures with their hedges, ranges and the units of their headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from kbkit.text.quantities import words
from kbkit.text.quantities.figures import Figure, figures, folded, is_plural, rescale, word_after
from kbkit.text.quantities.intervals import Amount, amount_of, between
from kbkit.text.quantities.units import COUNT, PERIODS, SHARE, TIMES, UNITS, Unit
from kbkit.text.quantities.words import any_of

_HEDGE = re.compile(rf"(?<![a-z])({any_of(words.HEDGES)})[ -]?$")
_HEDGE_AFTER = re.compile(rf" ({any_of(words.HEDGES_AFTER)})\b|\+")
_WORD = re.compile(r"([^\W\d]+) $")
_AGED = re.compile(r"\b(?:aged?|age of|turn(?:ed|ing|s)):? $")
_OLD = re.compile(r"[ -](?:olds?|of age)\b")
_HEADER = re.compile(r"(?:[(\[]([^()\[\]]+)[)\]]|(%)|\bin ([a-z]+)) ?: $")
_HEADER_WORD = re.compile(rf"{any_of(UNITS)}(?![a-z])|[a-z]+")
_RANGE = re.compile(r" ?- ?| to | or ")
_OUT_OF = re.compile(r"(?: [a-z]+)? (?:in|out of|of(?= every))(?: every)? |-in-")
_BETWEEN, _FROM = re.compile(r"\bbetween $"), re.compile(r"\bfrom $")
_BY = re.compile(rf"\b(?:by|{any_of(words.DIRECTIONS)}) $")
_INCHES = re.compile(r" in\b")
_PERIOD = re.compile(
    rf"(?: [a-z]+){{0,2}}?(?:(?: an?| per| each| every|/) ?| (?=\w+ly))({any_of(PERIODS)})\b"
)
_COMPARING = re.compile(rf" (?:as|the|that|what|its|their|{any_of(words.DIRECTIONS)}|[a-z]+er)\b")


@dataclass(frozen=True, slots=True)
class Quantity:
    """An amount in its dimension's base unit. The span takes in its hedge and its unit."""

    start: int
    end: int
    amount: Amount
    unit: Unit
    wording: str
    """The span's words, with the unit if that stands elsewhere."""
    period: float
    """The seconds that a rate such as "£18 an hour" is counted over, or 0."""
    period_end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def dimension(self) -> str:
        return self.unit.dimension


def quantities(text: str) -> list[Quantity]:
    """The amounts of a text, in order. Years, dates, ordinals and names are none."""
    lower = folded(text)
    found = list(_joined(lower, figures(lower)))
    ranges = {one.start for one, other in pairwise(found) if _link(lower, one, other)}
    read: list[Quantity] = []
    for last, figure in zip([None, *found], found, strict=False):
        if quantity := _quantity(text, lower, figure):
            if last and read and last.start in ranges and read[-1].end == last.end:
                quantity = _range(text, lower, read.pop(), quantity)
            read.append(quantity)
    return read


def before(pattern: re.Pattern[str], text: str, place: int) -> re.Match[str] | None:
    """The match that ends at a place, for a pattern that ends with `$`."""
    return pattern.search(text, max(0, place - 60), place)


def _joined(text: str, found: Iterator[Figure]) -> Iterator[Figure]:
    """Makes one figure of "5 ft 11 in", "2 hours 30 minutes" or "one in five"."""
    one = next(found, None)
    while one:
        other = next(found, None)
        if other:
            gap = text[one.end : other.start]
            if one.unit == UNITS["ft"] and (inches := _INCHES.match(text, other.end)):
                other.unit, other.end = UNITS["inch"], inches.end()
            smaller = one.unit.dimension == other.unit.dimension and one.unit.size > other.unit.size
            if smaller and gap in (
                (" ", ", ", " and ") if one.unit.dimension == "time" else (" ",)
            ):
                value = one.value * one.unit.size / other.unit.size + other.value
                one = replace(other, start=one.start, value=value)
                continue
            counts = one.unit == other.unit == COUNT and 0 < one.value < other.value
            if counts and _OUT_OF.fullmatch(gap) and _is_ratio(text, one, other):
                one = Figure(one.start, other.end, one.value / other.value, None, SHARE)
                continue
        yield one
        one = other


def _is_ratio(text: str, part: Figure, whole: Figure) -> bool:
    """Whether it is "nine out of ten", and not "84 in 2015" or a tally such as "12 of 31"."""
    usual = part.value == 1 or whole.value <= 10 or whole.value in (20, 100, 1000)
    return usual and not _is_year(text, whole)


def _link(text: str, one: Figure, other: Figure) -> bool:
    """Whether two figures are a range. In "from 2 to 3 million" too, they share scale and unit."""
    gap = text[one.end : other.start]
    if not (_RANGE.fullmatch(gap) or (gap == " and " and before(_BETWEEN, text, one.start))):
        return False
    if one.unit != other.unit and COUNT not in (one.unit, other.unit) and gap != "-":
        return False
    if one.step is None or (_is_year(text, other) and one.unit != COUNT):
        return False
    if _is_year(text, one) and (other.unit != COUNT or _is_year(text, other)):
        return False
    # "By 3 to 5 days" is a range, and "by £3 to £5" a change and where it ends.
    whole = one.unit != COUNT or other.value > 3 * one.value
    if gap == " to " and whole and before(_BY, text, one.start):
        return False
    if one.scale == 1 and one.value * other.scale < other.value * 10:
        rescale(one, other.scale)
    if one.unit == COUNT:
        one.unit = other.unit
    elif other.unit == COUNT and one.unit.dimension.startswith("money"):
        other.unit = one.unit
    if gap == " to " and before(_FROM, text, one.start):
        return False
    return one.unit == other.unit and one.value < other.value


def _range(text: str, lower: str, one: Quantity, other: Quantity) -> Quantity:
    start = lead.start() if (lead := before(_BETWEEN, lower, one.start)) else one.start
    amount = between(one.amount, other.amount)
    wording = text[start : other.start] + other.wording
    return replace(other, start=start, amount=amount, wording=wording)


def _quantity(text: str, lower: str, figure: Figure) -> Quantity | None:
    start, end, hedge, form = figure.start, figure.end, figure.hedge, "{}"
    if lead := before(_HEDGE, lower, start):
        start, hedge = lead.start(), words.HEDGES[lead[1]]
    elif tail := _HEDGE_AFTER.match(lower, end):
        end, hedge = tail.end(), words.HEDGES_AFTER.get(tail[1], "at least")
    if figure.unit == COUNT:
        form = _take_header(lower, figure, start)
    if _is_age(lower, figure, start, end):
        unit = UNITS["year"] if figure.unit == COUNT else figure.unit
        figure.unit = unit._replace(dimension="age")
    if figure.unit == TIMES and not _is_multiple(lower, figure):
        if not lower.endswith("times", 0, figure.end):
            return None
        figure.unit, end = COUNT, figure.end - len(" times")
    if not (start < figure.start or form != "{}" or _is_amount(text, lower, figure)):
        return None
    rate = _PERIOD.match(lower, end)
    period = (PERIODS[rate[1]], rate.end()) if rate else (0, end)
    unit, value = figure.unit, figure.value
    if unit == TIMES and value < 1:
        # Halving is a fall of 50%, and "more than halved" a larger one.
        amount = amount_of(1 - value, figure.step, hedge).converted(SHARE)
    else:
        amount = amount_of(value, figure.step, hedge).converted(unit)
    return Quantity(start, end, amount, unit, form.format(text[start:end]), *period)


def _take_header(text: str, figure: Figure, start: int) -> str:
    """Gives a bare figure the scale and unit of "Cost (£m): " or "aged ". Returns how to say so."""
    header = before(_HEADER, text, start)
    named = header[header.lastindex or 0] if header else "years" * bool(before(_AGED, text, start))
    form, unit = "{}", ""
    for word in _HEADER_WORD.findall(re.sub(r"([$£€])", r"\1 ", named)):
        if word in words.SCALE_LETTERS and unit:
            rescale(figure, words.SCALE_LETTERS[word])
            form += word
        elif scale := words.SCALES.get(word.removesuffix("s")):
            rescale(figure, scale)
            form += f" {word.removesuffix('s')}"
        elif word in UNITS and not unit:
            figure.unit, unit = UNITS[word], word
    return unit + form if unit in "$£€" else f"{form} {unit}"


def _is_age(text: str, figure: Figure, start: int, end: int) -> bool:
    """Whether it is "aged 40", "40 years old", "older than 40" or "adults over 40"."""
    if figure.unit.dimension == "time":
        return bool(before(_AGED, text, start) or _OLD.match(text, end))
    lead = before(_WORD, text, start)
    group = lead and is_plural(lead[1]) and text.startswith(("over ", "under "), start)
    bare = figure.unit == COUNT and figure.value < 100 and not is_plural(word_after(text, end))
    return bare and bool(group or text.startswith(("older ", "younger "), start))


def _is_multiple(text: str, figure: Figure) -> bool:
    """Whether it is "doubled" or "twice as many", and not "won twice" or "a double album"."""
    word = text[figure.start : figure.end]
    return word.endswith(("ed", "ing", "fold", "half", "halve")) or bool(
        _COMPARING.match(text, figure.end)
    )


def _is_year(text: str, figure: Figure) -> bool:
    if not (figure.end - figure.start == 4 and 1000 <= figure.value <= 2100 and figure.scale == 1):
        return False
    lead = before(_WORD, text, figure.start)
    counted = is_plural(word_after(text, figure.end)) and not (lead and lead[1] in words.YEAR_LEADS)
    recent = 1900 < figure.value < 2050 and figure.value != 2000
    return figure.unit == COUNT and (recent or not counted)


def _is_amount(text: str, lower: str, figure: Figure) -> bool:
    """Whether a figure with no hedge says how much, and is no year, name, ordinal or article."""
    written, following = lower[figure.start : figure.end], word_after(lower, figure.end)
    if figure.unit == SHARE and written.startswith(("a ", "half")):
        named = lower.startswith("-", figure.end) or written != "half"
        return not (named and following) or following in words.FUNCTION_WORDS
    if written.startswith(("a ", "an ")):
        return figure.value != 1
    if text[figure.start : figure.end].istitle() and before(_WORD, text, figure.start):
        return not written[0].isalpha()
    if figure.unit != COUNT:
        return True
    lead = before(_WORD, text, figure.start)
    capitals = lead and (lead[1].istitle() or (lead[1].isupper() and not text.isupper()))
    is_name = lead and capitals and lead[1].lower() not in words.FUNCTION_WORDS
    return not (written == "one" or _is_year(lower, figure) or (is_name and written.isdigit()))
