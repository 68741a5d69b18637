"""A claim rewritten with the passage's own quantities, for the model to read."""

import re
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from kbkit.records import Stance
from kbkit.text.quantities.roles import Mention, mentions
from kbkit.text.quantities.words import NEGATIONS, any_of
from kbkit.verification.quantities.candidates import Candidate
from kbkit.verification.quantities.offers import Offer, offer

MOST_PROBES = 4
_MOST_QUANTITIES = 8
_NEGATED = re.compile(rf"(?:\b{any_of(NEGATIONS)}|n['’]t) (?:[^ ,;.]+ ){{0,4}}$", re.IGNORECASE)
_DENIED = re.compile(r"\bnot $", re.IGNORECASE)


class Probe(NamedTuple):
    """If the passage supports `claim`, then it has `stance` on the claim that this was made of."""

    claim: str
    stance: Stance


class Comparison(NamedTuple):
    probes: tuple[Probe, ...] = ()
    verbatim: bool = False
    """The passage has the claim's own figures, so the claim itself serves as a probe."""
    unmet: bool = False
    """The claim has a quantity that none of the passage's comparable ones satisfies or yields."""


def probes(claim: str, passage: str) -> list[Probe]:
    """The rewritten claims that are worth a model pass, the likeliest first. Usually none."""
    return list(compare(claim, passage).probes)


@lru_cache(maxsize=4096)
def compare(claim: str, passage: str) -> Comparison:
    claim = " ".join(claim.split())
    # Under a negation, a true rewriting says nothing about the claim.
    claimed = _mentions(claim, _NEGATED)[:_MOST_QUANTITIES]
    if not claimed:
        return Comparison()
    passage = " ".join(passage.split())
    stated = _mentions(passage, _DENIED)
    offers = [offer(claim, one, passage, stated) for one in claimed]
    unmet = any(one.unmet for one in offers)
    stances: dict[str, Stance] = {}
    for some in _choices(offers):
        stances.setdefault(_rewritten(claim, some), _stance(some, unmet))
    verbatim = stances.pop(claim, None) == Stance.SUPPORTS
    found = [Probe(*pair) for pair in stances.items()]
    return Comparison(tuple(found[:MOST_PROBES]), verbatim, unmet)


@lru_cache(maxsize=1024)
def _mentions(text: str, unless_after: re.Pattern[str]) -> list[Mention]:
    return [
        one
        for one in mentions(text)
        if not unless_after.search(text, max(0, one.quantity.start - 80), one.quantity.start)
    ]


def _choices(offers: list[Offer]) -> list[tuple[Candidate, ...]]:
    """The likeliest ways to give each of the claim's quantities a candidate of its own."""
    scores: dict[tuple[Candidate, ...], float] = {(): 0}
    for candidates, _ in offers:
        longer = {
            (*some, one): score + nearness
            for some, score in scores.items()
            for one, nearness in candidates.items()
            if _fits(one, some)
        }
        best = nlargest(2 * MOST_PROBES, longer, key=longer.__getitem__)
        scores = {some: longer[some] for some in best} or scores
    return list(filter(None, scores))


def _fits(candidate: Candidate, chosen: tuple[Candidate, ...]) -> bool:
    return all(
        one.span[1] <= candidate.span[0] and one.sources != candidate.sources for one in chosen
    )


def _rewritten(claim: str, chosen: tuple[Candidate, ...]) -> str:
    for (start, end), wording, *_ in reversed(chosen):
        claim = claim[:start] + wording + claim[end:]
    return claim


def _stance(chosen: tuple[Candidate, ...], unmet: bool) -> Stance:
    found = {one.holds for one in chosen}
    if False in found:
        return Stance.REFUTES
    return Stance.NEUTRAL if unmet or None in found else Stance.SUPPORTS
