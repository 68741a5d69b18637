"""The ways in which a passage can state or yield one quantity of a claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from kbkit.text.quantities.intervals import exactly, give_or_take
from kbkit.text.quantities.roles import YEAR, Mention, Role
from kbkit.text.quantities.units import COUNT, SHARE, TIMES, UNITS, Unit
from kbkit.verification.quantities.changes import changes, contrasts

type Span = tuple[int, int]

_THAN = re.compile(r"(?: as (?:many|much)\b| as\b)?(?P<what>(?: [^ ,.]+){0,4}?) (?:than|as)\b")
_OF = re.compile(r"(?: \w+)? (?:out )?of (?:the )?")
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
        found = list(self._same())
        if any(one.holds for one in found):
            return found
        if self.claimed.role == Role.CHANGE:
            found += [*self._changes(), *self._contrasts()]
        elif self.claimed.quantity.dimension == SHARE.dimension:
            found += self._tallies()
        elif self.claimed.quantity.dimension == "time":
            found += self._durations()
        return found

    def _same(self) -> Iterator[Candidate]:
        """The quantities of the same dimension, year and role: "by 300" is no "to 300"."""
        claimed, wanted = self.claimed, self.claimed.quantity
        alike = [one for one in self.stated if one.quantity.dimension == wanted.dimension]
        if claimed.year and any(one.year == claimed.year for one in alike):
            alike = [one for one in alike if one.year in (claimed.year, None)]
        for one in alike:
            given, roles = one.quantity, {claimed.role, one.role}
            span, wording = wanted.span, given.wording
            holds = given.amount.bears_out(wanted.amount)
            multiple = TIMES in (wanted.unit, given.unit)
            # "Growth was 5%" and "300 jobs were cut" give a change in the form of a level.
            if not multiple and (Role.CHANGE not in roles or holds or one.direction):
                roles.discard(Role.LEVEL)
            if len(roles) > 1:
                continue
            if multiple:
                holds = holds if one.direction == claimed.direction else False
                span = claimed.phrase
                wording = wording if given.unit == TIMES else f"{_verb(one.direction)} by {wording}"
            if wanted.period and given.period and wanted.period != given.period:
                # A working day is no seventh of a week, so a rate that does not fit is left open.
                rate = given.amount.converted(Unit("", wanted.period / given.period))
                holds = rate.bears_out(wanted.amount) or (False if holds else None)
                span = wanted.start, wanted.period_end
                wording += self.passage[given.end : given.period_end]
            elif holds and (given.amount, given.unit) == (wanted.amount, wanted.unit):
                wording = self.claim[slice(*span)]
            yield Candidate(span, wording, holds, (given.span,))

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
        """ "Twice as many pubs as Westby" becomes "12 pubs, against 4 for Westby"."""
        start, end = self.claimed.phrase
        if than := _THAN.match(self.claim, end):
            for contrast in contrasts(self.stated):
                if contrast.measures(self.claimed):
                    old, new = (one.quantity.wording for one in contrast.mentions)
                    wording = f"{new}{than['what']}, against {old} for"
                    holds = contrast.bears_out(self.claimed)
                    yield Candidate((start, than.end()), wording, holds, contrast.sources)

    def _tallies(self) -> Iterator[Candidate]:
        """ "120 of 400" is 30%."""
        wanted = self.claimed.quantity
        for part, whole in pairwise(one.quantity for one in self.stated):
            some, total = part.amount.stated.low, whole.amount.stated.high
            counts = part.unit == whole.unit == COUNT and 0 <= some < total
            if counts and _OF.fullmatch(self.passage, part.end, whole.start):
                holds = exactly(some / total).bears_out(wanted.amount)
                wording = f"{part.wording} of {whole.wording}"
                yield Candidate(wanted.span, wording, holds, (part.span, whole.span))

    def _durations(self) -> Iterator[Candidate]:
        """ "For ten years" becomes "from 1964 to 1974", which is that long within a year."""
        wanted = self.claimed.quantity
        if lead := _FOR.search(self.claim, max(0, wanted.start - 4), wanted.start):
            for found in _YEARS.finditer(self.passage):
                if (length := int(found[2]) - int(found[1])) > 0:
                    holds = (
                        give_or_take(length, 1).converted(UNITS["year"]).bears_out(wanted.amount)
                    )
                    wording = f"from {found[1]} to {found[2]}"
                    yield Candidate((lead.start(), wanted.end), wording, holds, (found.span(),))


def _verb(direction: int) -> str:
    return "increased" if direction > 0 else "decreased"
