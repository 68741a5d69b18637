"""The stance of single sentences, for deciders that reach their verdict in another way."""

from collections.abc import Sequence

from msgspec import structs

from kbkit.evidence.findings import Sentence
from kbkit.evidence.thresholds import Standard
from kbkit.records import Evidence, Label, Stance, Verifier
from kbkit.verification.cases import Case
from kbkit.verification.judging import STANCES, repeats
from kbkit.verification.verdicts import FOR_AND_AGAINST
from kbkit.verification.verifier import Reading, read_each

_RIVAL_SENTENCES = 2


def with_stances(
    verifier: Verifier, cases: Sequence[Case], sentences: Sequence[Sequence[Sentence]]
) -> list[list[Evidence]]:
    """Each case's sentences, each read alone."""
    pairs = [
        [(case.claim.text, sentence.passage) for sentence in some]
        for case, some in zip(cases, sentences, strict=True)
    ]
    return [
        list(map(_with_stance, some, readings, strict=True))
        for some, readings in zip(sentences, read_each(verifier, pairs), strict=True)
    ]


def from_rivals(verifier: Verifier, cases: Sequence[Case]) -> list[list[Evidence]]:
    sentences = [
        [sentence for rival in case.rivals for sentence in rival.relevant[:_RIVAL_SENTENCES]]
        for case in cases
    ]
    return with_stances(verifier, cases, sentences)


def documents_backing(label: Label, evidence: Sequence[Evidence]) -> int:
    backing, _ = FOR_AND_AGAINST.get(label, (None, None))
    return len({(one.kb, one.id) for one in evidence if one.stance is backing})


def _with_stance(sentence: Sentence, reading: Reading) -> Evidence:
    stance = STANCES[int(reading.probabilities.argmax())]
    if stance is Stance.REFUTES:
        # An untuned NLI model often takes a sentence about something else for a contradiction.
        stance = stance if reading.probabilities.max() >= Standard().sure else Stance.NEUTRAL
    elif sentence.reported and (stance is Stance.SUPPORTS or repeats(sentence)):
        stance = Stance.QUOTES
    return structs.replace(sentence.evidence, stance=stance)
