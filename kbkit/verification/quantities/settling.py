"""One row of probabilities from the model's readings of a claim and of its probes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Stance
from kbkit.verification.quantities.probing import Probe, compare

type Reading = NDArray[np.floating]
"""The probabilities of SUPPORTED, REFUTED and NOT_ENOUGH_INFO."""

_STANCES = (Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL)
_SUPPORTED = 2 / 3
"""A model half believes many probes that make no sense, so more than even odds are needed."""


def settle(
    claim: str,
    passage: str,
    reading: Reading,
    probes: Sequence[Probe],
    probe_readings: Iterable[Reading],
) -> NDArray[np.float64]:
    """The stance of the probe that the model supports, or else its reading of the claim."""
    comparison = compare(claim, passage)
    best = np.zeros(len(_STANCES))
    best[0] = reading[0] if comparison.verbatim else 0
    for probe, row in zip(probes, probe_readings, strict=True):
        at = _STANCES.index(probe.stance)
        best[at] = max(best[at], row[0])
    if not probes or best.max() < _SUPPORTED:
        moved = reading[0] if comparison.unmet else 0
        return np.array([reading[0] - moved, reading[1], reading[2] + moved], np.float64)
    supports, refutes, neutral = np.where(best < _SUPPORTED, 0, best)
    # A figure that leaves the claim open takes nothing from one that satisfies it.
    decided = [_ahead(supports, refutes), _ahead(refutes, max(supports, neutral))]
    return np.array([*decided, 1 - sum(decided)], np.float64)


def _ahead(one: float, other: float) -> float:
    """Belief in a probe that leads its rival. Only one can be meant, so their odds are weighed."""
    alone, rival_alone = one * (1 - other), other * (1 - one)
    return one * alone / (alone + rival_alone) if one > other else 0
