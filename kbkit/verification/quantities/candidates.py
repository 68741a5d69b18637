"""The ways in which a passage can state or yield one quantity of a claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

from kbkit.text.quantities.intervals import exactly, give_or_take
from kbkit.text.quantities.parsing import before
from kbkit.text.quantities.roles import YEAR, Mention, Role
from kbkit.text.quantities.units import COUNT, SHARE, TIMES, UNITS, Unit
from kbkit.verification.quantities.changes import changes, contrasts

type Span = tuple[int, int]

_THAN = re.compile(r"(?: as (?:many|much)\b| as\b)?(?P<what>(?: [^ ,.]+){0,4}?) (?:than|as)\b")
_OF = re.compile(r"\b(?:of|among) (?:(?:the|its|their|his|her) )?$", re.IGNORECASE)
_YEARS = re.compile(
    r"\b(1\d{3}|20\d\d) ?(?:[-–—]|to|until) ?(?:\w+,? ){0,2}?(1\d{3}|20\d\d)\b", re.IGNORECASE
)
_FOR = re.compile(r"\b(?:for|(?<=lasted )|(?<=spanned )) ?$", re.IGNORECASE)


class Candidate(NamedTuple):
    """`wording` goes in place of the claim's `span`. If that is right, so is `holds`."""

    span: Span
    wording: str
    holds: bool | None
    sources: tuple[Span, ...]
    """Where the passage gives its figures."""


@dataclass(frozen=True, slots=True)
class Search:
    """One quantity of a claim, and the quantities of a passage."""

    claim: str
    claimed: Mention
    passage: str
    stated: Sequence[Mention]

    def candidates(self) -> list[Candidate]:
        """Those in the claim's role ("by 300" is no "to 300"), and else what the others yield."""
        claimed = self.claimed
        alike = [one for one in self.stated if one.quantity.dimension == claimed.quantity.dimension]
        if claimed.year and any(one.year == claimed.year for one in alike):
            alike = [one for one in alike if one.year in (claimed.year, None)]
        found = [self._in_place(one) for one in alike if _may_stand_for(one, claimed)]
        if any(one.holds for one in found):
            return found
        if claimed.role != Role.CHANGE:
            return [*found, *self._tallies(), *self._durations()]
        found += [*self._changes(), *self._contrasts()]
        if found or claimed.quantity.unit == TIMES:
            return found
        # "Growth was 5%" and "300 jobs went" give a change in the form of a level.
        levels = [(one, self._in_place(one)) for one in alike if one.role == Role.LEVEL]
        return [candidate for one, candidate in levels if candidate.holds or one.direction]

    def _in_place(self, stated: Mention) -> Candidate:
        claimed, wanted, given = self.claimed, self.claimed.quantity, stated.quantity
        span, wording = wanted.span, given.wording
        holds = given.amount.bears_out(wanted.amount)
        # "5% lower than" may be "5% higher than" the other way round, but "rose" is not "fell".
        opposed = stated.role == Role.CHANGE and stated.direction * claimed.direction < 0
        if TIMES in (wanted.unit, given.unit) or (opposed and claimed.has_leading_verb):
            span, holds = claimed.phrase, False if opposed else holds
            if given.unit != TIMES:
                wording = f"{_verb(stated.direction)} by {wording}"
        if wanted.period and given.period and wanted.period != given.period:
            # A working day is no seventh of a week, so a rate that does not fit is left open.
            rate = given.amount.converted(Unit("", wanted.period / given.period))
            holds = rate.bears_out(wanted.amount) or (False if holds else None)
            span = wanted.start, wanted.period_end
            wording += self.passage[given.end : given.period_end]
        elif holds and (given.amount, given.unit) == (wanted.amount, wanted.unit):
            wording = self.claim[slice(*span)]
        return Candidate(span, wording, holds, (given.span,))

    def _changes(self) -> Iterator[Candidate]:
        claimed, years = self.claimed, set(map(int, YEAR.findall(self.claim)))
        for change in changes(self.stated):
            dated = {one.year for one in change.mentions}
            if change.measures(claimed) and (None in dated or years <= dated):
                direction = 1 if change.new > change.old else -1
                verb = claimed.verb
                if claimed.quantity.unit == TIMES or (verb and direction != claimed.direction):
                    verb = _verb(direction)
                wording = f"{verb} {change.wording}".strip()
                yield Candidate(claimed.phrase, wording, change.bears_out(claimed), change.sources)

    def _contrasts(self) -> Iterator[Candidate]:
        """Rewrites "twice as many pubs as Westby" as "12 pubs, against 4 for Westby"."""
        start, end = self.claimed.phrase
        if than := _THAN.match(self.claim, end):
            for contrast in contrasts(self.stated):
                if contrast.measures(self.claimed):
                    old, new = (one.quantity.wording for one in contrast.mentions)
                    wording = f"{new}{than['what']}, against {old} for"
                    holds = contrast.bears_out(self.claimed)
                    yield Candidate((start, than.end()), wording, holds, contrast.sources)

    def _tallies(self) -> Iterator[Candidate]:
        """A share from "120 of its 400 staff" or "of the 400 staff, 120"."""
        wanted = self.claimed.quantity
        counts = [one for one in self.stated if one.quantity.unit == COUNT]
        for one, other in pairwise(counts if wanted.dimension == SHARE.dimension else ()):
            part, whole = sorted((one.quantity, other.quantity), key=lambda each: each.amount)
            some, total = part.amount.stated.low, whole.amount.stated.high
            near = one.sentence == other.sentence and other.quantity.start - one.quantity.end < 30
            related = near and before(_OF, self.passage, whole.start)
            if related and 0 <= some < total < inf:
                holds = exactly(some / total).bears_out(wanted.amount)
                wording = f"{part.wording} of {whole.wording}"
                yield Candidate(wanted.span, wording, holds, (part.span, whole.span))

    def _durations(self) -> Iterator[Candidate]:
        """A length of time from "1964-1974", which is ten years give or take one."""
        wanted = self.claimed.quantity
        if wanted.dimension == "time" and (lead := before(_FOR, self.claim, wanted.start)):
            for found in _YEARS.finditer(self.passage):
                if (years := int(found[2]) - int(found[1])) > 0:
                    length = give_or_take(years, 1).converted(UNITS["year"])
                    span, wording = (lead.start(), wanted.end), f"from {found[1]} to {found[2]}"
                    yield Candidate(span, wording, length.bears_out(wanted.amount), (found.span(),))


def _may_stand_for(stated: Mention, claimed: Mention) -> bool:
    if stated.role == claimed.role:
        return True
    if claimed.role == Role.CHANGE or stated.quantity.unit == TIMES:
        return False
    return Role.LEVEL in (stated.role, claimed.role)


def _verb(direction: int) -> str:
    return "increased" if direction > 0 else "decreased"
