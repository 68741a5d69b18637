"""What a quantity does in its sentence: a level, where a change starts or ends, or its size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby

from kbkit.text.quantities import words
from kbkit.text.quantities.figures import folded
from kbkit.text.quantities.parsing import Quantity, before, quantities
from kbkit.text.quantities.units import COUNT, PERCENT, POINTS, TIMES
from kbkit.text.quantities.words import any_of

_DIRECTION = rf"\b(?P<direction>{any_of(words.DIRECTIONS)})\b"
_MOVED = re.compile(_DIRECTION)
_CHANGE_BEFORE = re.compile(rf"{_DIRECTION}(?: by| of)? $")
_CHANGE_AFTER = re.compile(rf"(?: points?)? {_DIRECTION}(?! (?:from|to|by)\b)")
_LINK = re.compile(rf"\b(by|to|{any_of(words.BASELINES)}) $")
_POINTS = re.compile(r"[ -]points?\b")
YEAR = re.compile(r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)")
_STOP = re.compile(r"[.!?](?= (?!\d+ ?%)|$)(?<!\d \.)")


class Role(Enum):
    LEVEL = auto()
    FROM = auto()
    TO = auto()
    CHANGE = auto()


@dataclass(frozen=True, slots=True)
class Mention:
    """A quantity in its sentence."""

    quantity: Quantity
    sentence: tuple[int, int]
    year: int | None
    role: Role
    direction: int = 0
    """Of a change: 1 for a rise, -1 for a fall, and 0 if the text does not say."""
    phrase: tuple[int, int] = (0, 0)
    """Of a change: the span of "rose by £4", "£4 rise" or "doubled"."""
    verb: str = ""
    """The phrase's word for the direction, if it has one apart from the quantity."""

    @property
    def has_leading_verb(self) -> bool:
        return bool(self.verb) and self.phrase[0] < self.quantity.start


def mentions(text: str) -> list[Mention]:
    lower = folded(text)
    found: list[Mention] = []
    for sentence, some in groupby(_in_sentences(lower, quantities(text)), lambda pair: pair[0]):
        stated = [quantity for _, quantity in some]
        years = _years(lower, sentence, stated)
        found += [_mention(lower, one, sentence, years.get(one.start)) for one in stated]
    return found


def _in_sentences(text: str, found: list[Quantity]) -> Iterator[tuple[tuple[int, int], Quantity]]:
    stops = (stop.end() for stop in _STOP.finditer(text))
    start = end = 0
    for quantity in found:
        while end <= quantity.start:
            start, end = end, next(stops, len(text))
        yield (start, end), quantity


def _years(text: str, sentence: tuple[int, int], stated: list[Quantity]) -> dict[int, int]:
    """A sentence with as many years as amounts of one kind gives them in the same order."""
    starts = {quantity.start for quantity in stated}
    years = [int(year[0]) for year in YEAR.finditer(text, *sentence) if year.start() not in starts]
    kinds: dict[str, list[int]] = {}
    for quantity in stated:
        kinds.setdefault(quantity.dimension, []).append(quantity.start)
    return {
        start: year
        for kind in kinds.values()
        if len(kind) == len(years)
        for start, year in zip(kind, years, strict=True)
    }


def _mention(text: str, quantity: Quantity, sentence: tuple[int, int], year: int | None) -> Mention:
    start, end = quantity.start, quantity.end
    earlier = _MOVED.findall(text, max(sentence[0], start - 150), start)
    direction = words.DIRECTIONS[earlier[-1]] if earlier else 0
    link = before(_LINK, text, start)
    role, verb = Role.CHANGE, ""
    if quantity.unit == TIMES:
        direction = -1 if "hal" in text[start:end] else 1
    elif word := before(_CHANGE_BEFORE, text, start) or _CHANGE_AFTER.match(text, end):
        verb, direction = word["direction"], words.DIRECTIONS[word["direction"]]
        start, end = min(start, word.start()), max(end, word.end())
    elif link and link[1] == "by" and direction:
        start = link.start()
    elif link and link[1] in words.BASELINES:
        role = Role.FROM
    elif link and link[1] == "to" and (direction or "from " in text[max(0, start - 40) : start]):
        role = Role.TO
    elif quantity.unit.dimension != POINTS.dimension:
        role = Role.LEVEL
    points = _POINTS.match(text, quantity.end)
    if points and role == Role.CHANGE and quantity.unit == COUNT:
        amount, wording = quantity.amount.converted(PERCENT), quantity.wording + points[0]
        quantity = replace(quantity, end=points.end(), amount=amount, unit=POINTS, wording=wording)
        end = max(end, points.end())
    return Mention(quantity, sentence, year, role, direction, (start, end), verb)
