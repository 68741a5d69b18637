"""Ranking knowledge bases from a table of confidences: a row a claim, a column a base."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kbkit.evidence.thresholds import RELEVANCE_BAR
from kbkit.suitability.statistics import RISK, Estimate, estimate, lead, looks

USEFUL_COVERAGE = 0.25
"""A knowledge base that has evidence for fewer claims than this is never recommended."""

# Two fits known to be this close are a settled tie: more claims would not change any decision.
_NEGLIGIBLE = 0.05

type Confidences = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Ranking:
    confidences: Confidences
    risk: float = RISK
    seed: int = 0

    @property
    def order(self) -> list[int]:
        """The columns, best fit first."""
        return [int(kb) for kb in np.argsort(-self.confidences.mean(axis=0), kind="stable")]

    @property
    def covered(self) -> NDArray[np.bool_]:
        return self.confidences >= RELEVANCE_BAR

    def fit(self, kb: int) -> Estimate:
        return estimate(self.confidences[:, kb], risk=self.risk, seed=self.seed)

    def coverage(self, kb: int) -> Estimate:
        return estimate(self.covered[:, kb], risk=self.risk, seed=self.seed)

    def lead(self, first: int, second: int) -> Estimate:
        # The best is compared with each of the others, and they share the risk.
        risk = self.risk / max(1, self.confidences.shape[1] - 1)
        columns = self.confidences[:, first], self.confidences[:, second]
        return lead(*columns, risk=risk, seed=self.seed)

    def recommended(self) -> list[int]:
        """Of those with useful coverage, the best and all tied with it."""
        useful = [kb for kb in self.order if self.covered[:, kb].mean() >= USEFUL_COVERAGE]
        return [kb for kb in useful if kb == useful[0] or self.lead(useful[0], kb).spans(0)]

    def is_settled(self) -> bool:
        """Whether more claims are unlikely to change the recommendation or the order."""
        order = self.order
        if self.coverage(order[0]).spans(USEFUL_COVERAGE):
            return False
        return all(self._is_pair_settled(*pair) for pair in pairwise(order))

    def _is_pair_settled(self, first: int, second: int) -> bool:
        gap = self.lead(first, second)
        neither_is_useful = self.coverage(first).high < USEFUL_COVERAGE
        return neither_is_useful or not gap.spans(0) or max(-gap.low, gap.high) < _NEGLIGIBLE


def rank_in_rounds(
    claims: int, score: Callable[[Sequence[int]], Confidences], *, seed: int = 0
) -> Ranking:
    """Score ever larger seeded samples until the ranking is settled.

    Every look gets an equal share of the risk, so the intervals hold wherever it stops.
    """
    shuffled = np.random.default_rng(seed).permutation(claims).tolist()
    sizes, rounds = looks(claims), []
    for start, end in pairwise([0, *sizes]):
        rounds.append(score(shuffled[start:end]))
        ranking = Ranking(np.concatenate(rounds), RISK / len(sizes), seed)
        if ranking.is_settled():
            break
    return ranking
