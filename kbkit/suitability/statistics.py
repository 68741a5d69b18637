"""Intervals for means of bounded scores, and the looks at which sampling may stop."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

RISK = 0.05
"""The chance that an interval misses, so that all are 95% intervals."""

_RESAMPLES = 8000
_BINS = 100
_FIRST_LOOK = 64


class Estimate(Struct, frozen=True):
    """A mean with its interval."""

    mean: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def spans(self, value: float) -> bool:
        return self.low <= value <= self.high


def estimate(
    scores: ArrayLike, *, least: float = 0.0, risk: float = RISK, seed: int = 0
) -> Estimate:
    """The mean of scores between `least` and 1, with a Bayesian bootstrap interval.

    A plain bootstrap is far too sure of a sample that happens to hold no hit, which is the usual
    case for a poor knowledge base. So each end is found as if the next claim were the worst
    possible for it. For scores of 0 and 1, that is the Clopper-Pearson interval.
    """
    values = np.asarray(scores, np.float64)
    # Near-equal scores share one gamma weight, which makes the cost independent of their number.
    counts, _ = np.histogram(values, _BINS, (least, 1.0))
    sums, _ = np.histogram(values, _BINS, (least, 1.0), weights=values)
    counts, centres = counts[counts > 0], sums[counts > 0] / counts[counts > 0]
    random = np.random.default_rng(seed)
    weights = random.standard_gamma(counts, (_RESAMPLES, len(counts)))
    extra = random.standard_exponential(_RESAMPLES)
    weighted, total = (weights * centres).sum(axis=1), weights.sum(axis=1) + extra
    low = np.quantile((weighted + least * extra) / total, risk / 2)
    high = np.quantile((weighted + extra) / total, 1 - risk / 2)
    mean = float(values.mean())
    return Estimate(mean, min(mean, float(low)), max(mean, float(high)))


def lead(
    first: NDArray[np.float64], second: NDArray[np.float64], *, risk: float = RISK, seed: int = 0
) -> Estimate:
    """How far one knowledge base is ahead of another. It is a tie if the interval spans 0."""
    # Resample claims, not scores: a hard claim is hard for both, and pairing cancels that.
    return estimate(first - second, least=-1.0, risk=risk, seed=seed)


def looks(claims: int) -> list[int]:
    """The sample sizes at which to consider stopping. Each gets an equal share of the risk."""
    sizes, size = [], _FIRST_LOOK
    while size * 1.5 < claims:
        sizes.append(size)
        size *= 2
    return [*sizes, claims]


def correlation(
    xs: Sequence[float], ys: Sequence[float], groups: Sequence[str] | None = None
) -> float | None:
    """Pearson's r, after taking each group's own mean away. `None` where nothing varies."""
    points = np.array([xs, ys], np.float64)
    names = np.array(groups if groups is not None else [""] * len(xs))
    for name in set(names.tolist()):
        points[:, names == name] -= points[:, names == name].mean(axis=1, keepdims=True)
    spread = np.sqrt((points**2).sum(axis=1))
    if len(xs) < 3 or spread.min() < 1e-12:
        return None
    return float(np.clip(points[0] @ points[1] / spread.prod(), -1, 1))
