"""Scored sentences to the few passages that a verifier reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from kbkit.evidence.findings import Findings, Sentence, uncrowded
from kbkit.evidence.outlines import Outline
from kbkit.evidence.thresholds import RELEVANCE_BAR

# The characters that each passage may have, best first. A model reads about 2,000.
_RETRIEVED = (900, 400, 300)
_IN_HAND = (1700, 700, 400, 400)


@dataclass(frozen=True, slots=True)
class Passage:
    """Some statements of one document."""

    outline: Outline
    indices: tuple[int, ...]
    sentences: Sequence[Sentence]
    """Those of them that were scored, best first."""

    @property
    def text(self) -> str:
        return self.outline.reading(self.indices)

    @property
    def score(self) -> float:
        return self.sentences[0].score

    def only(self, indices: Iterable[int]) -> Passage | None:
        """These statements of it, if a scored one is among them."""
        kept = tuple(sorted(set(indices) & set(self.indices)))
        sentences = [sentence for sentence in self.sentences if sentence.index in kept]
        return replace(self, indices=kept, sentences=sentences) if sentences else None


def passages_of(findings: Findings) -> list[Passage]:
    """A passage from each of the best documents: its best sentences, and what stands by them."""
    by_document: dict[Outline, list[Sentence]] = {}
    for sentence in findings.ranked:
        by_document.setdefault(sentence.outline, []).append(sentence)
    leads = [some[0] for some in by_document.values() if _is_worth_reading(some[0])]
    sizes = _IN_HAND if leads and leads[0].outline.in_hand else _RETRIEVED
    chosen = islice(uncrowded(leads, most=1), len(sizes))
    return [
        _around(by_document[lead.outline], size) for lead, size in zip(chosen, sizes, strict=False)
    ]


def _is_worth_reading(sentence: Sentence) -> bool:
    return sentence.outline.in_hand or sentence.score >= RELEVANCE_BAR


def _around(ranked: Sequence[Sentence], characters: int) -> Passage:
    outline = ranked[0].outline
    chosen = set(outline.with_antecedent(ranked[0].index))
    room = characters - sum(len(outline.words(index)) for index in chosen)
    for group in _by_priority(ranked):
        if (size := sum(len(outline.words(index)) for index in set(group) - chosen)) <= room:
            chosen.update(group)
            room -= size
    return Passage(outline, tuple(sorted(chosen)), [s for s in ranked if s.index in chosen])


def _by_priority(ranked: Sequence[Sentence]) -> Iterator[list[int]]:
    """What to add to the best sentence. The next one comes early, since it may take that back."""
    outline, best = ranked[0].outline, ranked[0].index
    worthy = [sentence.index for sentence in ranked[1:] if _is_worth_reading(sentence)]

    def beside(*offsets: int) -> list[int]:
        statements = outline.statements
        places = (best + offset for offset in offsets if 0 <= best + offset < len(statements))
        return [at for at in places if statements[at].headings == statements[best].headings]

    order = chain(worthy[:1], beside(1), worthy[1:3], beside(-1), worthy[3:], beside(2, -2))
    return map(outline.with_antecedent, order)
