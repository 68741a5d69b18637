"""Weighing a dossier's readings into the probability of each label.

An NLI model is sure of itself whatever the evidence is worth. The head is a logistic regression
on its readings, fitted on retrieved evidence by `python -m benchmarks.verdict_head`.
"""

from collections.abc import Callable, Mapping
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from kbkit.evidence.candidates import shared_wording
from kbkit.records import Stance
from kbkit.verification.dossier import Dossier
from kbkit.verification.readings import NliModel, Reading, softmax

type Floats = NDArray[np.float64]

HEAD_FILE = "head.safetensors"

# The head picks up habits of its training claims. They may tip the balance, but a verdict needs
# some reading to lean its way, and must be more likely than not.
_LEAST_LEAN = 0.01
_LEAST_CONFIDENCE = 0.5


def evidence_features(dossier: Dossier, joint: Reading) -> tuple[Floats, Floats]:
    """Figures that any NLI model gives, and the vector that is particular to one."""
    counted, claim = dossier.counted, dossier.claim
    singles = np.array([witness.reading.probabilities for witness in counted])
    scores = np.clip([witness.sentence.evidence.score for witness in counted], 1e-5, 1 - 1e-5)
    relevance = np.log(scores / (1 - scores))
    weights = softmax(relevance / 2)
    passages = [witness.sentence.passage for witness in counted]
    figures = np.hstack(
        [
            _leanings(joint.probabilities),
            joint.probabilities[:2],
            _leanings(singles[0]),
            _leanings(singles).max(axis=0),
            weights @ _leanings(singles),
            weights @ singles[:, :2],
            [relevance[0], relevance.mean(), len(counted)],
            shared_wording(claim, passages[0]),
            shared_wording(claim, " ".join(passages)),
        ]
    )
    return figures, weights @ np.array([witness.reading.vector for witness in counted], np.float64)


def claim_features(alone: Reading) -> tuple[Floats, Floats]:
    return _leanings(alone.probabilities), alone.vector.astype(np.float64)


def _leanings(probabilities: Floats) -> Floats:
    """The log odds of entailment, and of contradiction, against neutral."""
    logs = np.log(np.clip(probabilities, 1e-4, 1))
    return logs[..., :2] - logs[..., 2:]


def held_to_evidence(probabilities: Floats, dossier: Dossier) -> Floats:
    """The same, or if the likeliest verdict is too weak, with NOT_ENOUGH_INFO just ahead of it."""
    top = int(probabilities.argmax())
    readings = [dossier.joint, *(witness.reading for witness in dossier.counted)]
    lean = max(reading.probabilities[top] for reading in readings if reading)
    is_firm = lean >= _LEAST_LEAN and probabilities[top] >= _LEAST_CONFIDENCE
    if top == 2 or (is_firm and (top == 1 or _can_support(dossier))):
        return probabilities
    raised = np.array([*probabilities[:2], probabilities[top] + 0.01])
    return np.asarray(raised / raised.sum())


def _can_support(dossier: Dossier) -> bool:
    """Articles on a dispute restate each side in their own words, which no rule of quotation sees.

    So where most of the evidence is of that kind, support must be outright and unopposed.
    """
    sentences = [witness.sentence for witness in dossier.witnesses]
    if 2 * sum(sentence.among_speech for sentence in sentences) > len(sentences):
        leanings = {witness.reading.leaning for witness in dossier.counted}
        return Stance.SUPPORTS in leanings and Stance.REFUTES not in leanings
    return not all(witness.sentence.reported for witness in dossier.counted)


def weigher(model: NliModel, *, binary: bool) -> Callable[[Dossier], Floats]:
    """A function from a dossier to its three probabilities."""
    stored = load((files("kbkit.verification") / HEAD_FILE).read_bytes())
    # Vectors mean something only for the weights that the head was fitted on.
    is_known = stored["model"].tobytes() == model.identity

    def apply(task: str, features: tuple[Floats, Floats]) -> Floats:
        return _regress(stored, task if is_known else f"{task}.plain", features)

    def weigh(dossier: Dossier) -> Floats:
        if dossier.joint:
            features = evidence_features(dossier, dossier.joint)
            if binary:
                return np.append(apply("binary", features), 0.0)
            return held_to_evidence(apply("three_way", features), dossier)
        if dossier.alone and binary:
            return np.append(apply("unaided", claim_features(dossier.alone)), 0.0)
        return stored["no_evidence"].astype(np.float64)

    return weigh


def _regress(stored: Mapping[str, Floats], name: str, features: tuple[Floats, Floats]) -> Floats:
    weight = stored[f"{name}.weight"]
    return softmax(weight @ np.hstack(features)[: weight.shape[1]] + stored[f"{name}.bias"])
