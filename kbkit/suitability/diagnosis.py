"""How far along the steps a claim's gold evidence got, and so why a verdict went wrong."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

from kbkit.evidence.findings import EVIDENCE_SENTENCES, Findings
from kbkit.evidence.outlines import Outline
from kbkit.evidence.passages import passages_of
from kbkit.evidence.queries import Query
from kbkit.evidence.retrieving import Searchable, lookup_in, members_of, retrieve
from kbkit.records import Claim, Verdict
from kbkit.suitability.gold import GoldSentence, GoldSet, as_query, gold_sets

_DOCUMENTS_SEARCHED = 20

type Place = tuple[Outline, int]
"""A document, and the number of a statement in it."""


class Cause(StrEnum):
    """The first step at which a wrong verdict went wrong."""

    NOT_IN_KB = "not in the knowledge base"
    NOT_RETRIEVED = "not retrieved"
    NOT_SELECTED = "not selected"
    MISJUDGED = "misjudged"


@dataclass(frozen=True, slots=True)
class Recall:
    """For each step, whether it kept some whole set of gold sentences."""

    in_kb: bool
    retrieved: bool
    read: bool
    predicted: bool
    """Among the five sentences that the FEVER score counts."""

    @property
    def cause(self) -> Cause:
        if self.read:
            return Cause.MISJUDGED
        if self.retrieved:
            return Cause.NOT_SELECTED
        return Cause.NOT_RETRIEVED if self.in_kb else Cause.NOT_IN_KB


def recall_of(
    claim: Claim, findings: Findings, verdict: Verdict, kbs: Sequence[Searchable]
) -> Recall | None:
    """None for a claim without gold evidence."""
    if not (gold := gold_sets(claim)):
        return None
    predicted = predicted_sentences(findings, verdict)
    read = [*predicted, *((p.outline, at) for p in passages_of(findings) for at in p.indices)]
    retrieved = _any_whole(gold, lambda one: any(map(one.is_in, findings.retrieved)))
    return Recall(
        retrieved or _any_whole(gold, lambda one: _is_held(one, claim, findings, kbs)),
        retrieved,
        _any_whole(gold, lambda one: _is_among(one, read)),
        _any_whole(gold, lambda one: _is_among(one, predicted)),
    )


def predicted_sentences(findings: Findings, verdict: Verdict) -> list[Place]:
    """The five that a submission would list: those quoted, and then the best of the others."""

    def is_quoted(place: Place) -> bool:
        outline, index = place
        start = outline.statements[index].start - outline.offset
        source = outline.hit.kb, outline.hit.id
        return any((e.kb, e.id) == source and e.start <= start < e.end for e in verdict.evidence)

    places = [(sentence.outline, sentence.index) for sentence in findings.ranked]
    return sorted(places, key=lambda place: not is_quoted(place))[:EVIDENCE_SENTENCES]


def _any_whole(gold: Iterable[GoldSet], has: Callable[[GoldSentence], bool]) -> bool:
    return any(all(map(has, sentences)) for sentences in gold)


def _is_among(gold: GoldSentence, places: Iterable[Place]) -> bool:
    if gold.text:
        return any(gold.has_words_of(outline.words(index)) for outline, index in places)
    return any(index == gold.number and gold.is_page(outline.hit) for outline, index in places)


def _is_held(
    gold: GoldSentence, claim: Claim, findings: Findings, kbs: Sequence[Searchable]
) -> bool:
    """Looked up by id, also under the prefixes that the hits' ids have, and then searched for."""
    prefixes = {"", *("".join(hit.id.partition("/")[:2]) for hit in findings.retrieved)}
    ids = [f"{prefix}{gold.page}{part}" for prefix in prefixes for part in ("", "#1")]
    asked = [Query(claim, f"{as_query(gold.page)} {gold.text}")]
    for kb in chain.from_iterable(map(members_of, kbs)):
        if any(map(gold.is_in, filter(None, map(lookup_in(kb), ids)))):
            return True
        is_metered = getattr(kb, "kind", "") == "web"
        searches = [] if is_metered else retrieve(kb, asked, _DOCUMENTS_SEARCHED, None, 0)
        if any(gold.is_in(hit) for search in searches for hit in search.hits):
            return True
    return False
