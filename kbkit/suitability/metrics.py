"""How right a set of verdicts is."""

from collections.abc import Sequence

import numpy as np

from kbkit.records import Label, Verdict

type Confusion = dict[Label, dict[Label, int]]
"""Counts by the true label, then by the verdict."""

_CALIBRATION_BINS = 10


def confusion(truth: Sequence[Label], verdicts: Sequence[Verdict]) -> Confusion:
    counts = {label: dict.fromkeys(Label, 0) for label in Label}
    for label, verdict in zip(truth, verdicts, strict=True):
        counts[label][verdict.label] += 1
    return counts


def macro_f1(counts: Confusion) -> float:
    """The mean F1 of the labels that the claim set has."""
    scores = [
        2 * row[label] / (sum(row.values()) + sum(other[label] for other in counts.values()))
        for label, row in counts.items()
        if any(row.values())
    ]
    return float(np.mean(scores))


def calibration_error(right: Sequence[bool], verdicts: Sequence[Verdict]) -> float:
    """How far confidence is from accuracy, averaged over ten equal bands of confidence."""
    confidences = np.array([verdict.probabilities[verdict.label] for verdict in verdicts])
    excess = confidences - np.array(right)
    by_band, _ = np.histogram(np.clip(confidences, 0, 1), _CALIBRATION_BINS, (0, 1), weights=excess)
    return float(np.abs(by_band).sum() / len(verdicts))
