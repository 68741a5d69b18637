"""Which of a passage's quantities a claim may mean, by the words around them."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from kbkit.text.quantities.parsing import Quantity
from kbkit.text.quantities.roles import YEAR, Mention
from kbkit.text.quantities.units import COUNT
from kbkit.text.quantities.words import FUNCTION_WORDS
from kbkit.verification.quantities.candidates import Candidate, Search, Span

type Weights = dict[str, float]

_WORD = re.compile(r"[^\W\d_]{2,}|\d{4}|[,;]|\.(?= )")
_HEADER = re.compile(r"([^,.:;]*): $")
_REACH = 200
_BREAKS = {",": 4, ";": 4, ".": 12}
"""How many places further off a mark puts the words beyond it."""
_MOST_CONSIDERED = 16
_RIVAL = 0.6
"""A rival is worth a model pass if its nearness is this share of the best candidate's."""
_CLEARLY = 0.25
_UNRELATED = 2000
"""Quantities in different units and this many times apart measure different things."""


class Offer(NamedTuple):
    candidates: dict[Candidate, float]
    """Each with its nearness."""
    unmet: bool
    """The passage has quantities of this kind, and none of them satisfies or yields this one."""


def offer(claim: str, claimed: Mention, passage: str, stated: Sequence[Mention]) -> Offer:
    """What a passage has to put in place of one quantity of a claim."""
    wanted = claimed.quantity
    weights = cache(partial(_weights, claim, wanted.span, passage))

    def near(span: Span) -> float:
        same = _counted(claim, wanted.span) & _counted(passage, span)
        return sum(weights(span).values()) + bool(same)

    related = [one for one in stated if _is_related(wanted, one.quantity)]
    nearest = sorted(related, key=lambda one: near(one.quantity.span), reverse=True)
    fitting = [one for one in nearest if _satisfies(one.quantity, wanted)]
    considered = sorted(
        {*nearest[:_MOST_CONSIDERED], *fitting[:2]}, key=lambda one: one.quantity.start
    )
    found = {
        one: sum(map(near, one.sources)) / len(one.sources)
        for one in Search(claim, claimed, passage, considered).candidates()
    }
    comparable = any(len(one.sources) > 1 for one in found) or any(
        _is_same_kind(claim, wanted, passage, one.quantity) for one in considered
    )
    # A length of time may follow from the passage's dates, which are left to the model.
    if wanted.dimension in ("time", "age") and len(set(YEAR.findall(passage))) > 1:
        comparable = False
    floor = _RIVAL * max(found.values(), default=0)
    if wanted.unit == COUNT:
        floor = max(floor, 1)
    likely = {one: score for one, score in found.items() if score >= floor}
    if satisfying := [one for one in found if one.holds]:
        best = max(satisfying, key=found.__getitem__)
        rivals = [one for one in likely if _is_pointed_to(one, best, weights)]
        # It goes first, since rivals that were read without it could refute a true claim.
        likely = {one: found[one] for one in rivals} | {best: max(found.values()) + 1}
    return Offer(likely, comparable and not satisfying)


def _is_pointed_to(rival: Candidate, best: Candidate, weights: Callable[[Span], Weights]) -> bool:
    """Whether a word of the claim stands clearly nearer to a rival, or nothing tells them apart."""
    ours, theirs = (
        [max(some) for some in zip(*(weights(span).values() for span in one.sources), strict=True)]
        for one in (rival, best)
    )
    lead = max((a - b for a, b in zip(ours, theirs, strict=True)), default=0)
    return lead >= _CLEARLY or sum(ours) >= sum(theirs)


def _satisfies(given: Quantity, wanted: Quantity) -> bool:
    return given.dimension == wanted.dimension and bool(given.amount.bears_out(wanted.amount))


def _is_related(wanted: Quantity, given: Quantity) -> bool:
    if wanted.dimension != given.dimension or wanted.unit == given.unit:
        return True
    sizes = [abs(min(one.amount.stated, key=abs)) for one in (wanted, given)]
    return not 0 < min(sizes) * _UNRELATED < max(sizes)


def _is_same_kind(claim: str, wanted: Quantity, passage: str, given: Quantity) -> bool:
    """Pounds and dollars are one kind, as are percent and points. Counts must count one thing."""
    one, other = (each.dimension.split()[0] for each in (wanted, given))
    if one == other == COUNT.dimension and wanted.amount != given.amount:
        return bool(_counted(claim, wanted.span) & _counted(passage, given.span))
    return one == other


def _stems(text: str) -> list[str]:
    lower = _WORD.findall(text.lower())
    return [word.removesuffix("s")[:5] for word in lower if word not in FUNCTION_WORDS]


def _counted(text: str, span: Span) -> set[str]:
    """The words for what a number counts: those that follow it, or its header."""
    start, end = span
    header = _HEADER.search(text, max(0, start - 60), start)
    following = re.split(r"[,.;:()]", text[end : end + 40])[0]
    return {*_stems(following)[:2], *_stems(header[1] if header else "")}


def _weights(claim: str, claimed: Span, passage: str, stated: Span) -> Weights:
    """Each word of the claim counts for more the nearer it stands to the passage's quantity."""
    start, end = stated
    weights: dict[str, float] = {}
    earlier, later = passage[max(0, start - _REACH) : start], passage[end : end + _REACH]
    for side in (_stems(earlier)[::-1], _stems(later)):
        distance = 0
        for word in side:
            weights[word] = max(weights.get(word, 0), 3 / (3 + distance))
            distance += _BREAKS.get(word, 1)
    wanted = {*_stems(claim[: claimed[0]]), *_stems(claim[claimed[1] :])} - set(_BREAKS)
    return {word: weights.get(word, 0) for word in sorted(wanted)}
