"""Variants of a model compared on the same claims."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kbkit.suitability.statistics import estimate, lead

FULL = "full"


class Variant(Struct, frozen=True):
    """One variant on one test set. Its intervals are over claims, each averaged over the seeds."""

    variant: str
    claims: str
    accuracy: float
    interval: tuple[float, float]
    change: float
    """Its accuracy minus the full model's."""
    change_interval: tuple[float, float]
    by_seed: list[float]


class Ablation(Struct, frozen=True):
    rows: list[Variant]


def compare(right: Mapping[str, NDArray[np.bool_]], sizes: Mapping[str, int]) -> Ablation:
    """`right` has a row for each seed, and a column for each claim of each test set in turn."""
    rows, end = [], 0
    for claims, size in sizes.items():
        part, end = slice(end, end + size), end + size
        full = right[FULL][:, part].mean(0)
        for variant, runs in right.items():
            scores = runs[:, part].mean(0)
            accuracy, change = estimate(scores), lead(scores, full)
            rows.append(
                Variant(
                    variant=variant,
                    claims=claims,
                    accuracy=accuracy.mean,
                    interval=accuracy.interval,
                    change=change.mean,
                    change_interval=(0.0, 0.0) if variant == FULL else change.interval,
                    by_seed=runs[:, part].mean(1).tolist(),
                )
            )
    return Ablation(rows)
