"""The last step: one verdict from what each passage says."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from math import inf

import numpy as np
from msgspec import structs

from kbkit.evidence.copies import are_one_source
from kbkit.evidence.findings import Findings, Sentence
from kbkit.evidence.passages import passages_of
from kbkit.evidence.queries import dated
from kbkit.evidence.thresholds import RELEVANCE_BAR, Standard
from kbkit.records import Caveat, Evidence, Flag, Stance, Verdict
from kbkit.verification.cases import Case
from kbkit.verification.corrections import corrected
from kbkit.verification.judging import STANCES, Judge, Judgement
from kbkit.verification.verdicts import Outcome, reach_verdict
from kbkit.verification.verifier import Floats, Reading, read_each
from kbkit.verification.weighing import UNSETTLED, held_to, pooled, relevance_of, true_or_false


@dataclass(slots=True)
class Readings:
    """All that the verifier made of one case."""

    case: Case
    judgements: list[Judgement]
    rivals: list[Judgement]
    joined: Sequence[Sentence] = ()
    together: Reading | None = None
    """The claim against the sentences `joined`, which are from several documents."""


class PassageDecider:
    """Weighs the passages. Only a forced verdict stands without one of its own stance."""

    def __init__(
        self, judge: Judge, description: str, caveats: Sequence[Caveat], *, binary: bool
    ) -> None:
        self.description, self._caveats = description, [*caveats]
        self._judge, self._thresholds, self._binary = judge, judge.thresholds, binary

    def decide(self, cases: Sequence[Case]) -> list[Verdict]:
        readings = self.read(cases)
        every = chain.from_iterable((*one.judgements, *one.rivals) for one in readings)
        self._judge.find_deciding_words([one for one in every if one.stance is not Stance.NEUTRAL])
        return [structs.replace(self._verdict(one), caveats=self._caveats) for one in readings]

    def read(self, cases: Sequence[Case]) -> list[Readings]:
        readings = list(map(_unread, cases))
        self._judge.read([one for some in readings for one in (*some.judgements, *some.rivals)])
        for one in readings:
            one.joined = self._to_join(one)
        pairs = [
            [(dated(one.case.claim), joined(one.joined))] if one.joined or self._binary else []
            for one in readings
        ]
        for one, together in zip(readings, read_each(self._judge.verifier, pairs), strict=True):
            one.together = next(iter(together), None)
        return readings

    def _to_join(self, readings: Readings) -> list[Sentence]:
        """Sentences to read together: for a forced answer, or where each source has only a part."""
        own = [one for one in readings.case.findings.sentences if not one.reported]
        if self._binary:
            return own
        own = [one for one in own if one.outline.in_hand or one.score >= RELEVANCE_BAR]
        is_open = all(one.stance is Stance.NEUTRAL for one in readings.judgements)
        return own if is_open and len({one.outline for one in own}) > 1 else []

    def _verdict(self, readings: Readings) -> Verdict:
        judgements, together = readings.judgements, readings.together
        standing = _standing(judgements)
        in_hand = bool(judgements) and judgements[0].passage.outline.in_hand
        standard = self._thresholds.standard(in_hand=in_hand)
        evidence = [found for one in judgements for found in one.evidence]
        flags = [Flag.CORRECTED] if corrected(judgements) else []
        if together and self._binary:
            probabilities = true_or_false(*self.for_and_against(readings), self._thresholds)
        elif together and (jointly := self._jointly(readings, together, standard)).argmax() < 2:
            probabilities, stance = jointly, STANCES[int(jointly.argmax())]
            evidence = [structs.replace(one.evidence, stance=stance) for one in readings.joined]
            flags.append(Flag.UNBACKED)
        else:
            probabilities = held_to(self._weighed(standing), _needed(standing, standard))
        stance = STANCES[int(probabilities.argmax())]
        backers = [one for one in standing if one.stance is stance is not Stance.NEUTRAL]
        if stance is Stance.REFUTES and backers and all(map(_is_a_denial, backers)):
            flags.append(Flag.UNBACKED)
        is_cut = any(one and one.claim_cut for one in (together, *(j.reading for j in judgements)))
        outcome = Outcome(
            probabilities,
            _worth_showing(evidence),
            [found for one in readings.rivals for found in one.evidence[:1]],
            sources=len(backers) or int(Flag.UNBACKED in flags),
            flags=flags,
            claim_cut=is_cut,
        )
        return reach_verdict(readings.case, outcome, standard.sure)

    def for_and_against(self, readings: Readings) -> tuple[Floats, Floats]:
        """What a forced answer goes by: the passages, if any, and the joined sentences."""
        together = readings.together.probabilities if readings.together else UNSETTLED
        standing = _standing(readings.judgements)
        return self._weighed(standing) if standing else together, together

    def _weighed(self, judgements: Sequence[Judgement]) -> Floats:
        if not judgements:
            return UNSETTLED
        relevance = relevance_of([one.passage.score for one in judgements])
        rows = np.array([one.probabilities for one in judgements])
        return pooled(rows, relevance, self._thresholds.attention)

    def _jointly(self, readings: Readings, together: Reading, standard: Standard) -> Floats:
        """No passage says it alone, so the sentences together must leave less doubt."""
        probabilities = self._judge.calibrated(together, readings.judgements[0].passage)
        return held_to(probabilities, [standard.indirect] * 2)


def _needed(judgements: Sequence[Judgement], standard: Standard) -> tuple[float, float]:
    """The probability that SUPPORTED needs, and REFUTED. Neither can do without its passage."""
    supporting = [one.passage.outline for one in judgements if one.stance is Stance.SUPPORTS]
    among_speech = all(outline.relays_speech for outline in supporting)
    support = standard.indirect if among_speech else standard.support
    is_refuted = any(one.stance is Stance.REFUTES for one in judgements)
    return support if supporting else inf, standard.refute if is_refuted else inf


def _unread(case: Case) -> Readings:
    claim = dated(case.claim)

    def judgements(findings: Findings) -> list[Judgement]:
        return [Judgement(claim, passage) for passage in passages_of(findings)]

    own = judgements(case.findings)
    taken = {one.passage.outline for one in own}
    rivals = [one for rival in case.rivals for one in judgements(rival)[:1]]
    return Readings(case, own, [one for one in rivals if one.passage.outline not in taken])


def _standing(judgements: Sequence[Judgement]) -> list[Judgement]:
    outweighed = corrected(judgements)
    return independent([one for one in judgements if one not in outweighed])


def independent(judgements: Sequence[Judgement]) -> list[Judgement]:
    """Without those that repeat an earlier one's stance from a copy of its document."""
    kept: list[Judgement] = []
    for one in judgements:
        alike = (other.passage.outline for other in kept if other.stance is one.stance)
        if not any(are_one_source(one.passage.outline, outline) for outline in alike):
            kept.append(one)
    return kept


def joined(sentences: Sequence[Sentence]) -> str:
    """One passage: the best document first, each with its title once and its sentences in order."""
    documents = list(dict.fromkeys(sentence.outline for sentence in sentences))
    ordered = sorted(sentences, key=lambda sentence: documents.index(sentence.outline))
    return " ".join(
        outline.reading(sorted({at for one in some for at in outline.with_antecedent(one.index)}))
        for outline, some in groupby(ordered, lambda sentence: sentence.outline)
    )


def _is_a_denial(judgement: Judgement) -> bool:
    """Whether it refutes the claim only in the words of somebody who speaks."""
    return any(one.reported and one.outline.relays_speech for one in judgement.deciding)


def _worth_showing(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Sources in hand are read however irrelevant, and shown only if they have something to say."""
    return [e for e in evidence if e.stance is not Stance.NEUTRAL or e.score >= RELEVANCE_BAR]
