"""From the readings of several passages to one probability for each label."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kbkit.evidence.thresholds import Calibration, Thresholds
from kbkit.verification.verifier import Floats, softmax

UNSETTLED = np.array([0.0, 0.0, 1.0])

_LEAST_PROBABILITY = 1e-4
_MOST_LOG_ODDS = 6.0
# A passage that says nothing still weighs a little, so a lone far-fetched one cannot decide.
_SILENT_WEIGHT = 0.1


def relevance_of(scores: ArrayLike) -> Floats:
    """The scorer's confidences as log odds, from -1 to 1."""
    confidence = np.clip(scores, 1e-9, 1 - 1e-9)
    return np.asarray(np.clip(np.log(confidence / (1 - confidence)) / _MOST_LOG_ODDS, -1, 1))


def leanings(probabilities: Floats) -> Floats:
    """The log odds of support, and of refutation, against neither."""
    logs = np.log(np.clip(probabilities, _LEAST_PROBABILITY, 1))
    return logs[..., :2] - logs[..., 2:]


def calibrated(probabilities: Floats, relevance: Floats, calibration: Calibration) -> Floats:
    if calibration == Calibration():
        return probabilities
    logits = calibration.scale * leanings(probabilities) + np.array(calibration.bias)
    logits += relevance[..., None] * np.array(calibration.relevance)
    logits[probabilities[..., :2] == 0] = -np.inf  # What a verifier rules out stays so.
    return softmax(np.concatenate([logits, np.zeros_like(logits[..., :1])], -1))


def pooled(
    probabilities: Floats, relevance: Floats, attention: float, counts: ArrayLike = 1
) -> Floats:
    """A mean over passages, in which each weighs by its relevance and by how much it settles."""
    settles = 1 - probabilities[..., 2] + _SILENT_WEIGHT
    weights = np.exp(attention * relevance) * settles * np.asarray(counts)
    return np.asarray((weights[..., None] * probabilities).sum(-2) / weights.sum(-1)[..., None])


def binary_features(weighed: Floats, together: Floats) -> Floats:
    """From the pooled passages, and from the best sentences read together, relevant or not."""
    (support, refute), (joint_support, joint_refute) = leanings(weighed), leanings(together)
    return np.array([support - refute, support, joint_support - joint_refute, joint_support, 1])


def true_or_false(weighed: Floats, together: Floats, thresholds: Thresholds) -> Floats:
    """A tie goes to REFUTED, since supporting a false claim is the worse error."""
    logit = binary_features(weighed, together) @ np.array(thresholds.binary) - 1e-5
    return np.append(softmax(np.array([logit, 0.0])), 0.0)


def held_to(probabilities: Floats, needed: Sequence[float]) -> Floats:
    """The same, or if the likeliest verdict is short of its need, with NOT_ENOUGH_INFO ahead."""
    top = int(probabilities.argmax())
    if top == 2 or probabilities[top] > needed[top]:
        return probabilities
    raised = np.array([*probabilities[:2], probabilities[top] + 0.01])
    return np.asarray(raised / raised.sum())
