"""The fourth step: a verifier reads whole passages, and then finds the words that decide."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from msgspec import structs

from kbkit.evidence.findings import Sentence, cannot_support, quoted
from kbkit.evidence.passages import Passage
from kbkit.evidence.thresholds import Thresholds
from kbkit.records import Evidence, Stance, Verifier
from kbkit.text.analyzer import term_set
from kbkit.verification.verifier import Floats, Reading, read
from kbkit.verification.weighing import UNSETTLED, calibrated, relevance_of

STANCES = (Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL)

_SENTENCES_TRIED = 3
_MOST = 0.7
_REPEATS = 0.8


@dataclass(slots=True, eq=False)
class Judgement:
    """What one passage says of one claim."""

    claim: str
    passage: Passage
    reading: Reading = field(default_factory=lambda: Reading(UNSETTLED))
    probabilities: Floats = field(default_factory=lambda: UNSETTLED)
    """The reading's, calibrated."""
    quotations: list[Sentence] = field(default_factory=list)
    """Sentences that only report the claim, and were set aside."""
    deciding: list[Sentence] = field(default_factory=list)
    """The sentence that has the passage's stance when read alone, if one does."""

    @property
    def stance(self) -> Stance:
        return STANCES[int(self.probabilities.argmax())]

    @property
    def evidence(self) -> list[Evidence]:
        """Its deciding words, and then any that were set aside."""
        if self.stance is Stance.NEUTRAL:
            best = self.passage.sentences[0]
            shown = [] if best in self.quotations else [best.evidence]
        else:
            shown = [sentence.evidence for sentence in self.deciding] or _runs(self.passage)
        stances = [(one, self.stance) for one in shown]
        stances += [(sentence.evidence, Stance.QUOTES) for sentence in self.quotations]
        return [structs.replace(one, stance=stance) for one, stance in stances]


class Judge:
    """Each method takes the passages of many claims at once, to fill the verifier's batches."""

    def __init__(self, verifier: Verifier, thresholds: Thresholds) -> None:
        self.verifier, self.thresholds = verifier, thresholds

    def read(self, judgements: Sequence[Judgement]) -> None:
        """Give each its stance. Support must hold without the words of other people."""
        self._read(judgements)
        again = [one for one in judgements if self._set_aside_reports(one)]
        self._read(again)

    def find_deciding_words(self, judgements: Sequence[Judgement]) -> None:
        """Try the best sentences one at a time, until one has its passage's stance.

        If none has, and the best says the opposite, the rest of the passage misled the verifier.
        """
        for one in judgements:
            one.deciding = _named_by_verifier(one)
        orders = {one: _likeliest_first(one.passage) for one in judgements}
        firsts: dict[Judgement, Judgement] = {}
        for rank in range(_SENTENCES_TRIED):
            trials = {
                one: Judgement(one.claim, alone(order[rank]))
                for one, order in orders.items()
                if not one.deciding and rank < len(order)
            }
            self._read([trial for one, trial in trials.items() if len(one.passage.indices) > 1])
            for one, trial in trials.items():
                if len(one.passage.indices) == 1 or _carries(trial, one):
                    one.deciding = [*trial.passage.sentences]
            firsts = firsts or trials
        for one, first in firsts.items():
            best = first.passage.sentences[0]
            if not one.deciding and first.stance is not Stance.NEUTRAL and not best.reported:
                one.probabilities, one.deciding = first.probabilities, [best]

    def _read(self, judgements: Sequence[Judgement]) -> None:
        readings = read(self.verifier, [(one.claim, one.passage.text) for one in judgements])
        for one, reading in zip(judgements, readings, strict=True):
            one.reading, one.probabilities = reading, self.calibrated(reading, one.passage)

    def calibrated(self, reading: Reading, passage: Passage) -> Floats:
        calibration = self.thresholds.standard(in_hand=passage.outline.in_hand).calibration
        return calibrated(reading.probabilities, relevance_of(passage.score), calibration)

    def _set_aside_reports(self, one: Judgement) -> bool:
        """Whether the passage has lost some statements, and must be read again."""
        passage, best = one.passage, one.passage.sentences[0]
        if one.stance is Stance.NEUTRAL and best.reported and repeats(best):
            one.quotations = [best]
        if np.argmax(one.reading.probabilities) != 0 and one.stance is not Stance.SUPPORTS:
            return False
        own = [at for at in passage.indices if not cannot_support(best.claim, passage.outline, at)]
        if len(own) == len(passage.indices):
            return False
        one.quotations = [s for s in passage.sentences[:1] if s.index not in own]
        one.reading, one.probabilities = Reading(UNSETTLED), UNSETTLED
        one.passage = (rest := passage.only(own)) or passage
        return rest is not None


def alone(sentence: Sentence) -> Passage:
    indices = sentence.outline.with_antecedent(sentence.index)
    return Passage(sentence.outline, tuple(indices), [sentence])


def _carries(sentence: Judgement, passage: Judgement) -> bool:
    """Whether it has the passage's stance, or in a close call most of that probability."""
    top = int(passage.probabilities.argmax())
    is_close = sentence.probabilities[top] >= _MOST * passage.probabilities[top]
    return sentence.stance is passage.stance or bool(is_close)


def _likeliest_first(passage: Passage) -> list[Sentence]:
    """By score. But "It is white" waits for its antecedent, if only that has the claim's words."""
    by_index, order = {sentence.index: sentence for sentence in passage.sentences}, []
    for sentence in passage.sentences[:_SENTENCES_TRIED]:
        earlier = by_index.get(passage.outline.with_antecedent(sentence.index)[0], sentence)
        if sentence.candidate.shared <= earlier.candidate.shared:
            order.append(earlier)
        order.append(sentence)
    return list(dict.fromkeys(order))


def repeats(sentence: Sentence) -> bool:
    wanted = term_set(sentence.claim)
    return len(wanted & term_set(sentence.candidate.text)) >= _REPEATS * len(wanted)


def _named_by_verifier(one: Judgement) -> list[Sentence]:
    if not (named := term_set(one.reading.quotation)):
        return []
    return [max(one.passage.sentences, key=lambda s: len(named & term_set(s.candidate.text)))]


def _runs(passage: Passage) -> list[Evidence]:
    """The whole passage, as stretches of its document, the most relevant first."""
    scores, found = {sentence.index: sentence.score for sentence in passage.sentences}, []
    for _, run in groupby(enumerate(passage.indices), lambda pair: pair[1] - pair[0]):
        indices = [index for _, index in run]
        score = max(scores.get(index, 0.0) for index in indices)
        found.append(quoted(passage.outline, indices[0], indices[-1], score))
    return sorted(found, key=lambda one: -one.score)
