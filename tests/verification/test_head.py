import numpy as np
import pytest

from kbkit.evidence.findings import Sentence
from kbkit.records import Evidence, Stance
from kbkit.verification.dossier import Dossier, Witness
from kbkit.verification.head import held_to_evidence
from kbkit.verification.readings import Reading

LEANING, NEUTRAL = (0.3, 0.1, 0.6), (0.001, 0.001, 0.998)


def dossier(probabilities, reported=False, among_speech=False):
    reading = Reading(np.array(probabilities), np.zeros(1), claim_cut=False)
    sentence = Sentence(Evidence("kb", "1", "", "Text.", 0, 5, {}, 0.9), "", reported, among_speech)
    stance = Stance.REFUTES if reported else Stance.NEUTRAL
    return Dossier("Claim.", [Witness(sentence, reading, stance)], reading, None)


def test_a_likely_verdict_that_a_reading_leans_to_stands():
    assert held_to_evidence(np.array([0.6, 0.1, 0.3]), dossier(LEANING)).tolist() == [0.6, 0.1, 0.3]


@pytest.mark.parametrize(
    ("probabilities", "case"),
    [
        ([0.45, 0.2, 0.35], dossier(LEANING)),
        ([0.9, 0.05, 0.05], dossier(NEUTRAL)),
        ([0.05, 0.9, 0.05], dossier(NEUTRAL)),
        ([0.9, 0.05, 0.05], dossier((0.4, 0.5, 0.1), reported=True)),
        ([0.9, 0.05, 0.05], dossier(LEANING, among_speech=True)),
    ],
)
def test_any_other_becomes_not_enough_info(probabilities, case):
    held = held_to_evidence(np.array(probabilities), case)
    assert (held.argmax(), held.sum()) == (2, pytest.approx(1))
