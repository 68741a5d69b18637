"""Retrieved documents to the few sentences that are worth a model's time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kbkit.records import Hit
from kbkit.text.analyzer import term_set
from kbkit.text.sentences import Span, sentence_spans

_TITLE_CHARACTERS = 300
# A term in the title counts for every sentence, which may well say "it" in its place.
_TITLE_WEIGHT = 0.7
_DOCUMENT_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Candidate:
    """Sentence number `index` of a document."""

    hit: Hit
    spans: Sequence[Span]
    index: int
    promise: float = 0.0
    """How much of the claim's wording it has, and how well its document matched."""

    @property
    def text(self) -> str:
        return self.neighbour(0)

    @property
    def title(self) -> str:
        return self.hit.title[:_TITLE_CHARACTERS]

    @property
    def passage(self) -> str:
        """What the evidence scorer reads."""
        return titled(self.title, self.text)

    def neighbour(self, offset: int) -> str:
        if not 0 <= self.index + offset < len(self.spans):
            return ""
        start, end = self.spans[self.index + offset]
        return self.hit.text[start:end]


def titled(title: str, text: str) -> str:
    return f"{title}: {text}" if title else text


def sentences_of(hit: Hit) -> Iterator[Candidate]:
    spans = sentence_spans(hit.text)
    return (Candidate(hit, spans, index) for index in range(len(spans)))


def rated_sentences(hits: Sequence[Hit], weights: Mapping[str, float]) -> Iterator[Candidate]:
    """The sentences of one search's hits. `weights` has each claim term's share of the claim."""
    for hit in hits:
        spans, term_sets = _analysed(hit.text)
        in_title = term_set(hit.title)
        standing = _DOCUMENT_WEIGHT * hit.score / hits[0].score if hits[0].score > 0 else 0.0
        for index, present in enumerate(term_sets):
            overlap = sum(
                weight if term in present else _TITLE_WEIGHT * weight
                for term, weight in weights.items()
                if term in present or term in in_title
            )
            yield Candidate(hit, spans, index, overlap + standing)


@lru_cache(maxsize=128)  # Claims on one topic keep finding the same documents.
def _analysed(text: str) -> tuple[list[Span], list[set[str]]]:
    spans = sentence_spans(text)
    return spans, [term_set(text[start:end]) for start, end in spans]


def most_promising(candidates: Sequence[Candidate], budget: int) -> list[Candidate]:
    """The best `budget` candidates, with each repeated sentence taken once."""
    chosen: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.promise):
        chosen.setdefault(" ".join(candidate.text.split()), candidate)
        if len(chosen) == budget:
            break
    return list(chosen.values())


def shared_wording(claim: str, text: str) -> float:
    """The share of the claim's terms that the text has."""
    wanted = term_set(claim)
    return len(wanted & term_set(text)) / max(1, len(wanted))
