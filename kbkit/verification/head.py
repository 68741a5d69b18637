"""Weighing a dossier's readings into the probability of each label."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kbkit.models.checkpoint import Checkpoint
from kbkit.verification.dossier import Dossier


def weigher(checkpoint: Checkpoint, *, binary: bool) -> Callable[[Dossier], NDArray[np.float64]]:
    def weigh(dossier: Dossier) -> NDArray[np.float64]:
        reading = dossier.joint or dossier.alone
        odds = (reading.probabilities if reading else np.array([0, 0, 1.0])) * [1, 1, not binary]
        return np.asarray(odds / odds.sum())

    return weigh
