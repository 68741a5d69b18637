"""How right a set of verdicts is."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Claim, Label, Verdict

UNSUPPORTED = "UNSUPPORTED"
"""The truth of a claim that may be REFUTED or NOT_ENOUGH_INFO. Either verdict is right."""

type Confusion = dict[str, dict[Label, int]]
"""Counts by the true label, then by the verdict. UNSUPPORTED is there if some claim has it."""

_CALIBRATION_BINS = 10


def truth_of(claim: Claim) -> str:
    return UNSUPPORTED if claim.unsupported or claim.label is None else claim.label


def is_right(truth: str, label: Label) -> bool:
    return label is not Label.SUPPORTED if truth == UNSUPPORTED else label == truth


def confusion(truth: Sequence[str], verdicts: Sequence[Verdict]) -> Confusion:
    counts: Confusion = {name: dict.fromkeys(Label, 0) for name in (*Label, *truth)}
    for name, verdict in zip(truth, verdicts, strict=True):
        counts[name][verdict.label] += 1
    return counts


def _square(counts: Confusion) -> NDArray[np.int64]:
    """Three classes, or with UNSUPPORTED claims two. SUPPORTED is the first."""
    table = np.array([[row[label] for label in Label] for row in counts.values()])
    if UNSUPPORTED in counts:
        table = np.add.reduceat(np.add.reduceat(table, [0, 1], 0), [0, 1], 1)
    return table


def macro_f1(counts: Confusion) -> float:
    """The mean F1 of the labels that the claim set has."""
    table = _square(counts)
    present = table.sum(1) > 0
    return float((2 * table.diagonal()[present] / (table.sum(0) + table.sum(1))[present]).mean())


def balanced_accuracy(counts: Confusion) -> float:
    table = _square(counts)
    present = table.sum(1) > 0
    return float((table.diagonal()[present] / table.sum(1)[present]).mean())


def false_supported(counts: Confusion) -> float | None:
    rows = [counts[name] for name in (Label.REFUTED, UNSUPPORTED) if name in counts]
    total = sum(sum(row.values()) for row in rows)
    return sum(row[Label.SUPPORTED] for row in rows) / total if total else None


def calibration_error(right: Sequence[bool], verdicts: Sequence[Verdict]) -> float:
    """How far confidence is from accuracy, averaged over ten equal bands of confidence."""
    confidences = np.array([verdict.probabilities[verdict.label] for verdict in verdicts])
    excess = confidences - np.array(right, float)
    by_band, _ = np.histogram(np.clip(confidences, 0, 1), _CALIBRATION_BINS, (0, 1), weights=excess)
    return float(np.abs(by_band).sum() / max(1, len(verdicts)))
