"""One row of probabilities from the model's readings of a claim and of its probes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Stance
from kbkit.verification.quantities.probing import Probe, compare

type Reading = NDArray[np.floating]
"""The probabilities of SUPPORTED, REFUTED and NOT_ENOUGH_INFO."""

_STANCES = (Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL)
_SUPPORTED = 0.5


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
    supports, refutes, _ = best
    if best.max() < _SUPPORTED or (not probes and comparison.verbatim):
        moved = reading[0] if comparison.unmet else 0
        return np.array([reading[0] - moved, reading[1], reading[2] + moved], np.float64)
    if max(supports, refutes) < _SUPPORTED:
        return np.array([0, 0, 1], np.float64)
    # Two figures for one thing cannot both be meant. These are the odds that only one is, and
    # what the model believes of both goes to neither.
    alone = np.array([supports * (1 - refutes), refutes * (1 - supports)])
    lead = (alone[0] - alone[1]) / max(alone.sum(), 1e-12)
    decided = np.array([supports * max(lead, 0), refutes * max(-lead, 0)])
    return np.append(decided, 1 - decided.sum())
