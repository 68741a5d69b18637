"""The values that a written amount allows, and whether one amount bears out another."""

from math import inf, isclose
from typing import NamedTuple, Self

from kbkit.text.quantities.units import Unit

_ABOUT, _AT_A_STRETCH = 0.1, 0.25
_ROUNDED, _ROUND_FIGURE = 0.05, 0.01
_ROUGH_AT_A_STRETCH = 0.15
_STRICTLY = 1e-9


class Interval(NamedTuple):
    low: float
    high: float

    def holds(self, other: Self) -> bool:
        return self.low <= other.low and other.high <= self.high

    def meets(self, other: Self) -> bool:
        return self.low <= other.high and other.low <= self.high


class Amount(NamedTuple):
    """Three intervals, each inside the next."""

    stated: Interval
    """What the words say."""
    close: Interval
    """The values that the words are a fair account of."""
    loose: Interval
    """The values that the words are not plainly wrong about."""
    hedge: str = ""

    def converted(self, unit: Unit) -> Amount:
        # Twelve digits drop the error of binary arithmetic, and keep a strict bound strict.
        stated, close, loose = (
            Interval(*(float(f"{end * unit.size + unit.zero:.12g}") for end in interval))
            for interval in (self.stated, self.close, self.loose)
        )
        return Amount(stated, close, loose, self.hedge)

    def bears_out(self, claimed: Amount) -> bool | None:
        """True if this amount makes the claimed one right, False if wrong, and None if neither."""
        if claimed.hedge == "up to":
            # It gives a maximum, so a higher one is another figure and not a weaker claim.
            maximum = amount_of(claimed.stated.high, None)
            found = exactly(self.stated.high).bears_out(maximum)
            if found or self.hedge == "up to":
                return found
        elif claimed.close.holds(self.stated):
            return True
        # "More than 7,000" is how a figure that rounds to 7,000 is often given.
        same = isclose(self.stated.low, claimed.stated.low, rel_tol=2 * _STRICTLY)
        if same and self.hedge == "more than" and claimed.hedge in ("", "about"):
            return True
        if claimed.loose.meets(self.stated):
            return None
        # A bound is held against a bare figure as written: 7,300 is not "fewer than 7,300".
        rounded = self.hedge or claimed.stated.low == claimed.stated.high
        return None if rounded and self.close.meets(claimed.stated) else False


def exactly(value: float) -> Amount:
    point = Interval(value, value)
    return Amount(point, point, point)


def give_or_take(value: float, by: float) -> Amount:
    around = Interval(value - by, value + by)
    return Amount(Interval(value, value), around, around, "about")


def between(one: Amount, other: Amount) -> Amount:
    stated, close, loose = (
        Interval(min(a.low, b.low), max(a.high, b.high))
        for a, b in zip(one[:3], other[:3], strict=True)
    )
    return Amount(stated, close, loose, "between")


def amount_of(value: float, step: float | None, hedge: str = "") -> Amount:
    """`step` is the worth of the last digit written. "A third" and "doubled" have none."""
    size = abs(value)
    above, below = (value + sign * _STRICTLY * (size or 1) for sign in (1, -1))
    about, stretch = _ABOUT * size, _AT_A_STRETCH * size
    match hedge:
        case "more than" | "at least":
            stated = close = loose = Interval(above if hedge == "more than" else value, inf)
        case "less than" | "at most" | "up to":
            stated = close = loose = Interval(-inf, below if hedge == "less than" else value)
        case "nearly":
            stated, close = Interval(value - about, below), Interval(value - about, value)
            loose = Interval(value - stretch, value)
        case "just over":
            stated = close = Interval(above, value + about)
            loose = Interval(value, value + stretch)
        case _:
            near, far = _rounding(size, step)
            if hedge:
                near, far = (about, max(far, stretch)) if hedge == "about" else (0, 0)
            stated, close, loose = (Interval(value - by, value + by) for by in (0, near, far))
    return Amount(stated, close, loose, hedge)


def _rounding(size: float, step: float | None) -> tuple[float, float]:
    """How far off a bare figure may fairly be, and how far at a stretch."""
    if step is None:
        return _ROUNDED * size, _ROUGH_AT_A_STRETCH * size
    digits = str(round(size / step))
    zeros = step * 10 ** (len(digits) - len(digits.rstrip("0"))) / 2
    near, far = min(step / 2, _ROUNDED * size), min(step / 2, _AT_A_STRETCH * size)
    # Final zeros may be rounding in 5,000, but 40 seats are 40.
    if size >= 1000:
        near = max(near, min(zeros, _ROUND_FIGURE * size))
    if size >= 100:
        far = max(far, min(zeros, _ROUNDED * size))
    return near, far
