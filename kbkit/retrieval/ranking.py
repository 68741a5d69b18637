"""What every way of ranking stored documents gives, and how two rankings fuse."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

FUSION_DEPTH = 100


class Ranking(NamedTuple):
    """Best first."""

    positions: Sequence[int]
    scores: Sequence[float]


def fused(rankings: Sequence[Ranking], k: int) -> Ranking:
    """The mean of each ranking's scores, scaled to run from 0 for its last to 1 for its first."""
    sums: dict[int, float] = defaultdict(float)
    for positions, scores in rankings:
        for position, score in zip(positions, scores, strict=True):
            spread = scores[0] - scores[-1]
            sums[position] += ((score - scores[-1]) / spread if spread else 1) / len(rankings)
    best = sorted(sums, key=lambda position: (-sums[position], position))[:k]
    return Ranking(best, [sums[position] for position in best])
