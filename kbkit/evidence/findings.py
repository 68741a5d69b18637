"""What a knowledge base has on a claim: its sentences, scored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from kbkit.evidence import reported
from kbkit.evidence.candidates import Candidate
from kbkit.evidence.outlines import Outline
from kbkit.evidence.thresholds import RELEVANCE_BAR
from kbkit.records import Evidence, Hit
from kbkit.text.dates import Period
from kbkit.text.passages import context_of

EVIDENCE_SENTENCES = 5

_REPORTED_SENTENCES = 2


@dataclass(frozen=True, eq=False)
class Sentence:
    """A candidate, and the scorer's confidence that it bears on the claim."""

    claim: str
    candidate: Candidate
    score: float

    @property
    def outline(self) -> Outline:
        return self.candidate.outline

    @property
    def index(self) -> int:
        return self.candidate.index

    @property
    def heading(self) -> str:
        return self.outline.heading

    @property
    def passage(self) -> str:
        """What a verifier reads of it alone."""
        return self.outline.reading(self.outline.with_antecedent(self.index))

    @cached_property
    def reported(self) -> bool:
        return cannot_support(self.claim, self.outline, self.index)

    @property
    def evidence(self) -> Evidence:
        return quoted(self.outline, self.index, self.index, self.score)


def cannot_support(claim: str, outline: Outline, index: int) -> bool:
    """Whether a statement is in somebody else's voice, or has lost a part that might deny it."""
    return outline.in_context and (
        index in outline.pieces
        or reported.only_reports(claim, outline.text, outline.statements, index)
    )


def quoted(outline: Outline, first: int, last: int, score: float) -> Evidence:
    """Statements `first` to `last`. What a neighbouring passage holds of them goes beside."""
    hit, opening, closing = outline.hit, outline.statements[first], outline.statements[last]
    start = max(opening.start, outline.offset)
    end = max(start, min(closing.end, outline.offset + len(hit.text)))
    day = outline.date
    return Evidence(
        hit.kb,
        hit.id,
        hit.title,
        outline.text[start:end],
        start - outline.offset,
        end - outline.offset,
        hit.meta,
        score,
        before=outline.text[opening.start : start].strip() or outline.words(first - 1),
        after=outline.text[end : closing.end].strip() or outline.words(last + 1),
        context=context_of(opening),
        date=_written(day) if day else None,
    )


def _written(period: Period) -> str:
    first, last = period.first.isoformat(), period.last.isoformat()
    return next((first[:size] for size in (10, 7) if first[:size] == last[:size]), first[:4])


@dataclass(frozen=True)
class Findings:
    """What one knowledge base has on one claim."""

    ranked: Sequence[Sentence] = ()
    """All that were scored, best first."""
    retrieved: Sequence[Hit] = ()
    """What the search gave. The documents of a small knowledge base that it missed score 0."""
    claim_cut: bool = False

    @property
    def retrieval_score(self) -> float:
        return max((hit.score for hit in self.retrieved), default=0.0)

    @property
    def has_hits(self) -> bool:
        return any(one.outline.hit.score or not one.outline.in_hand for one in self.ranked)

    @property
    def confidence(self) -> float:
        return self.ranked[0].score if self.ranked else 0.0

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The best few, relevant or not."""
        return list(islice(uncrowded(self.ranked), EVIDENCE_SENTENCES))

    @property
    def relevant(self) -> list[Sentence]:
        return [found for found in self.sentences if found.score >= RELEVANCE_BAR]


def uncrowded(ranked: Iterable[Sentence], most: int = _REPORTED_SENTENCES) -> Iterator[Sentence]:
    """Quotations of a claim match it best of all, and must not crowd out what checks it."""
    quotations = 0
    for sentence in ranked:
        quotations += (is_quoted := sentence.score >= RELEVANCE_BAR and sentence.reported)
        if not is_quoted or quotations <= most:
            yield sentence


def pooled(findings: Sequence[Findings]) -> Findings:
    """The sentences of several knowledge bases together."""
    distinct: dict[str, Sentence] = {}
    for sentence in best_first(chain.from_iterable(found.ranked for found in findings)):
        distinct.setdefault(sentence.candidate.text, sentence)
    return Findings(
        list(distinct.values()),
        [hit for found in findings for hit in found.retrieved],
        any(found.claim_cut for found in findings),
    )


def best_first(sentences: Iterable[Sentence]) -> list[Sentence]:
    return sorted(sentences, key=lambda sentence: -sentence.score)
