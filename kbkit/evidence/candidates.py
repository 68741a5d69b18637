"""Retrieved documents to the few sentences that are worth a model's time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kbkit.evidence.copies import Wording, wording_of
from kbkit.evidence.outlines import Outline, in_context
from kbkit.records import Hit
from kbkit.text.analyzer import term_set
from kbkit.text.passages import context_of

# A term in the title or a heading counts for every sentence, which may well say "it" in its place.
_CONTEXT_WEIGHT = 0.7
_DOCUMENT_WEIGHT = 0.3


@dataclass(frozen=True)
class Candidate:
    """Statement number `index` of a document."""

    outline: Outline
    index: int
    promise: float = 0.0
    """How much of the claim's wording it has, and how well its document matched."""
    shared: frozenset[str] = frozenset()
    """The claim's terms that it has, with its context."""

    @property
    def text(self) -> str:
        return self.outline.words(self.index)

    @property
    def passage(self) -> str:
        """What the evidence scorer reads."""
        outline = self.outline
        return outline.reading(outline.with_antecedent(self.index), outline.title)

    @cached_property
    def wording(self) -> Wording:
        context = context_of(self.outline.statements[self.index])
        return wording_of(f"{context} {self.text}", self.shared)


def sentences_of(hit: Hit) -> Iterator[Candidate]:
    outline = in_context(hit, lambda id: None)
    return (Candidate(outline, index) for index in range(len(outline.statements)))


def rated(outlines: Sequence[Outline], weights: Mapping[str, float]) -> Iterator[Candidate]:
    """The statements of one search's hits. `weights` has each claim term's share of the claim."""
    best, wanted = outlines[0].hit.score if outlines else 0.0, frozenset(weights)
    for outline in outlines:
        in_title = wanted & term_set(outline.title)
        standing = _DOCUMENT_WEIGHT * outline.hit.score / best if best > 0 else 0.0
        for index, (each, terms) in enumerate(zip(outline.statements, outline.terms, strict=True)):
            context = _context_terms(*each.headings, each.lead_in, *each.header, each.speaker)
            own = wanted & terms
            shared = own | in_title | (wanted & context)
            overlap = sum(
                weight if term in own else _CONTEXT_WEIGHT * weight
                for term, weight in weights.items()
                if term in shared
            )
            yield Candidate(outline, index, overlap + standing, shared)


@lru_cache(maxsize=1024)
def _context_terms(*pieces: str) -> frozenset[str]:
    return frozenset(term_set(" ".join(pieces)))


def most_promising(candidates: Sequence[Candidate], budget: int) -> list[Candidate]:
    """The best `budget` candidates, with the copies of a sentence taken once."""
    chosen: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.promise):
        if not any(candidate.wording.is_copy_of(other.wording) for other in chosen):
            chosen.append(candidate)
            if len(chosen) == budget:
                break
    return chosen


def are_mostly_copies(candidates: Sequence[Candidate], documents: int) -> bool:
    """Whether the best sentence of most documents is a copy of another's."""
    best: dict[Outline, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.promise):
        best.setdefault(candidate.outline, candidate)
    return 2 * len(most_promising(list(best.values()), documents)) < min(documents, len(best))
