"""What a knowledge base has on a claim: its best few sentences, scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from kbkit.evidence.candidates import titled
from kbkit.records import Evidence

RELEVANCE_BAR = 0.05
"""The confidence from which a sentence counts as evidence, in verdicts and in coverage alike."""
EVIDENCE_SENTENCES = 5

_REPORTED_SENTENCES = 2


@dataclass(frozen=True, slots=True)
class Sentence:
    """A scored sentence, with what a verifier needs to know of its document."""

    evidence: Evidence
    heading: str
    """The title that a verifier may read with it."""
    reported: bool
    """Whether what it says on the claim's subject is in somebody else's voice."""
    among_speech: bool = False
    """Whether its document is largely about what people say."""

    @property
    def passage(self) -> str:
        return titled(self.heading, self.evidence.text)


@dataclass(frozen=True, slots=True)
class Findings:
    """What one knowledge base has on one claim."""

    sentences: Sequence[Sentence] = ()
    """The best few, best first, relevant or not."""
    retrieval_score: float = 0.0
    claim_cut: bool = False

    @property
    def confidence(self) -> float:
        return self.sentences[0].evidence.score if self.sentences else 0.0

    @property
    def relevant(self) -> list[Sentence]:
        return [found for found in self.sentences if found.evidence.score >= RELEVANCE_BAR]


def pooled(findings: Sequence[Findings]) -> Findings:
    """The best sentences of several knowledge bases together."""
    distinct: dict[str, Sentence] = {}
    for sentence in _best_first(chain.from_iterable(found.sentences for found in findings)):
        distinct.setdefault(sentence.evidence.text, sentence)
    return Findings(
        shortlist(list(distinct.values())),
        max(found.retrieval_score for found in findings),
        any(found.claim_cut for found in findings),
    )


def _best_first(sentences: Iterable[Sentence]) -> list[Sentence]:
    return sorted(sentences, key=lambda sentence: -sentence.evidence.score)


def shortlist(ranked: Sequence[Sentence]) -> list[Sentence]:
    """Quotations of a claim match it best of all, and must not crowd out what checks it."""
    surplus = [sentence for sentence in ranked if sentence.reported][_REPORTED_SENTENCES:]
    kept = [s for s in ranked if not any(s is other for other in surplus)]
    return kept[:EVIDENCE_SENTENCES]
