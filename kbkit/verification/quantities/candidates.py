"""What a passage offers in place of one quantity of a claim."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbkit.text.quantities.roles import Mention, Role
from kbkit.text.quantities.units import COUNT, TIMES
from kbkit.verification.quantities.changes import changes
from kbkit.verification.quantities.nearness import counted, nearness

_MOST_CONSIDERED = 12
_RIVAL = 0.6
"""A candidate is worth a model pass if its nearness is this share of the best one's."""
_YEAR = re.compile(r"\b\d{4}\b")


class Candidate(NamedTuple):
    """`wording` goes in place of the claim's `span`. If that is right, so is `holds`."""

    span: tuple[int, int]
    wording: str
    holds: bool | None
    nearness: float
    sources: tuple[Mention, ...]


class Offer(NamedTuple):
    candidates: list[Candidate]
    """The likeliest first."""
    unmet: bool
    """The passage has quantities of this kind, and none of them satisfies or yields this one."""


def offer(claim: str, claimed: Mention, passage: str, stated: Sequence[Mention]) -> Offer:
    near = {one: nearness(claim, claimed, passage, one) for one in stated}
    found = list(_direct(claim, claimed, near))
    if claimed.role == Role.CHANGE:
        nearest = sorted(stated, key=near.__getitem__, reverse=True)[:_MOST_CONSIDERED]
        found += _derived(claim, claimed, {one: near[one] for one in stated if one in nearest})
    comparable = any(len(one.sources) > 1 for one in found) or any(
        _is_same_kind(claim, claimed, passage, one) for one in stated
    )
    unmet = comparable and not any(one.holds for one in found)
    found.sort(key=lambda one: (-one.nearness, not one.holds))
    floor = _RIVAL * found[0].nearness if found else 0
    if claimed.quantity.unit == COUNT:
        found = [one for one in found if one.nearness]
    return Offer([one for one in found if one.holds or one.nearness >= floor], unmet)


def _is_same_kind(claim: str, claimed: Mention, passage: str, stated: Mention) -> bool:
    """Pounds and dollars are one kind, as are percent and points. Counts must count one thing."""
    one, other = (each.quantity.dimension.split()[0] for each in (claimed, stated))
    if one == other == COUNT.dimension and claimed.quantity.amount != stated.quantity.amount:
        return bool(counted(claim, claimed) & counted(passage, stated))
    return one == other


def _direct(claim: str, claimed: Mention, near: dict[Mention, float]) -> Iterator[Candidate]:
    wanted = claimed.quantity
    alike = [one for one in near if one.quantity.dimension == wanted.dimension]
    if claimed.year and any(one.year == claimed.year for one in alike):
        alike = [one for one in alike if one.year in (claimed.year, None)]
    for one in alike:
        given, roles = one.quantity, {claimed.role, one.role}
        multiple = TIMES in (wanted.unit, given.unit)
        if len(roles if multiple else roles - {Role.LEVEL}) > 1:
            continue
        if wanted.period and given.period and wanted.period != given.period:
            continue
        span, wording = (wanted.start, wanted.end), given.wording
        holds = given.amount.bears_out(wanted.amount)
        if multiple and one.direction != claimed.direction:
            holds = False
        if given.unit == TIMES:
            span = claimed.phrase
        elif multiple:
            wording = f"{_verb(one.direction)} by {wording}"
        if holds and (given.amount, given.unit) == (wanted.amount, wanted.unit):
            wording = claim[slice(*span)]
        yield Candidate(span, wording, holds, near[one], (one,))


def _derived(claim: str, claimed: Mention, near: dict[Mention, float]) -> Iterator[Candidate]:
    years = set(map(int, _YEAR.findall(claim)))
    for change in changes(list(near)):
        dated = {one.year for one in change.mentions}
        if change.measures(claimed) and (None in dated or years <= dated):
            direction = 1 if change.new > change.old else -1
            named = claimed.verb or claimed.quantity.unit == TIMES
            same = claimed.verb and direction == claimed.direction
            verb = claimed.verb if same else _verb(direction) if named else ""
            wording = f"{verb} {change.wording}".strip()
            score = max(near[one] for one in change.mentions)
            holds = change.bears_out(claimed)
            yield Candidate(claimed.phrase, wording, holds, score, change.mentions)


def _verb(direction: int) -> str:
    return "increased" if direction > 0 else "decreased"
