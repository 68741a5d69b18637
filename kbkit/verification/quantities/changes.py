"""The changes that two figures of a passage yield, held against a claimed change."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from kbkit.text.quantities.intervals import exactly
from kbkit.text.quantities.roles import Mention, Role
from kbkit.text.quantities.units import COUNT, POINTS, SHARE


class Change(NamedTuple):
    old: float
    new: float
    dimension: str
    wording: str
    mentions: tuple[Mention, Mention]

    @property
    def sources(self) -> tuple[tuple[int, int], ...]:
        return tuple(one.quantity.span for one in self.mentions)

    def bears_out(self, claimed: Mention) -> bool | None:
        """Whether a claimed change that this one `measures` is right, wrong or neither."""
        if claimed.direction * (self.new - self.old) < 0:
            return False
        difference, amount = abs(self.new - self.old), claimed.quantity.amount
        absolute = exactly(difference).converted(COUNT).bears_out(amount)
        if claimed.quantity.dimension == SHARE.dimension:
            found = exactly(difference / self.old).converted(COUNT).bears_out(amount)
            # People say "5%" for five points, so that is not called false.
            if not found and absolute and self.dimension == SHARE.dimension:
                return None
        else:
            found = absolute
        hedged = any(mention.quantity.amount.hedge for mention in self.mentions)
        return None if hedged and found and amount.hedge not in ("", "about") else found

    def measures(self, claimed: Mention) -> bool:
        wanted = claimed.quantity.dimension
        if wanted == SHARE.dimension:
            return self.old > 0
        # A difference of temperatures does not convert as a temperature does.
        return wanted == _of_difference(self.dimension) and not claimed.quantity.unit.zero


def changes(stated: Sequence[Mention]) -> Iterator[Change]:
    """From "from 84 to 42", "42, down from 84", "84 in 2015 and 42 in 2023", "by 42 to 42"."""
    for old, new in _pairs(stated):
        if old.year < new.year if old.year and new.year else _is_baseline(old, new, stated):
            yield _between(old, new)
    for by, to in pairwise(stated):
        size, end = _value(by), _value(to)
        if (by.role, to.role) == (Role.CHANGE, Role.TO) and size and end is not None:
            dimension, step = to.quantity.dimension, by.direction * size
            wording = f"by {by.quantity.wording} to {to.quantity.wording}"
            if by.quantity.dimension == SHARE.dimension != dimension and step > -1:
                yield Change(end / (1 + step), end, dimension, wording, (by, to))
            elif by.quantity.dimension == _of_difference(dimension):
                yield Change(end - step, end, dimension, wording, (by, to))


def contrasts(stated: Sequence[Mention]) -> Iterator[Change]:
    """Each level against each other one of its dimension, for "twice as many as"."""
    for old, new in _pairs(stated):
        yield _between(old, new)


def _pairs(stated: Sequence[Mention]) -> Iterator[tuple[Mention, Mention]]:
    levels = [one for one in stated if one.role != Role.CHANGE and _value(one) is not None]
    for old, new in permutations(levels, 2):
        if old.quantity.dimension == new.quantity.dimension:
            yield old, new


def _between(old: Mention, new: Mention) -> Change:
    wording = f"from {old.quantity.wording} to {new.quantity.wording}"
    return Change(_value(old) or 0, _value(new) or 0, old.quantity.dimension, wording, (old, new))


def _of_difference(dimension: str) -> str:
    return POINTS.dimension if dimension == SHARE.dimension else dimension


def _value(mention: Mention) -> float | None:
    low, high = mention.quantity.amount.stated
    return low if low == high else None


def _is_baseline(old: Mention, new: Mention, stated: Sequence[Mention]) -> bool:
    """A "from" is set against the "to" after it, or else against the level before it."""
    kind = [
        one
        for one in stated
        if (one.sentence, one.quantity.dimension) == (old.sentence, old.quantity.dimension)
        and one.role != Role.CHANGE
    ]
    at = kind.index(old)
    ahead = [one for one in kind[at + 1 : at + 2] if one.role == Role.TO]
    return old.role == Role.FROM and [new] == (ahead or kind[:at][-1:])
