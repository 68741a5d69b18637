"""The profile of a claim set: how well each knowledge base fits it, and what none covers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from kbkit.bases.opening import KnowledgeBase
from kbkit.evidence.finder import EvidenceFinder
from kbkit.evidence.findings import Findings
from kbkit.evidence.queries import Query
from kbkit.evidence.retrieving import Searchable
from kbkit.records import Claim, Result
from kbkit.retrieval.users import name_of
from kbkit.suitability.gaps import Gap, find_gaps
from kbkit.suitability.ranking import Confidences, Ranking, rank_in_rounds
from kbkit.suitability.statistics import Estimate, estimate

log = logging.getLogger(__name__)

_HISTOGRAM_BINS = 10
_WORTHWHILE_GAIN = 0.02


class KbFit(Result, frozen=True):
    """Fit is the mean confidence of the best evidence, and coverage the share that has any."""

    name: str
    fit: float
    fit_interval: tuple[float, float]
    coverage: float
    coverage_interval: tuple[float, float]
    behind: Estimate | None
    """How far the best fit is ahead of this one, on the same claims."""
    tied: bool
    """Whether that lead could be chance."""
    only_here: float
    """The share of claims that no other knowledge base covers."""
    top_bm25: float
    """The mean retrieval score of the best document. For reference: it predicts little."""
    histogram: list[int]
    """Claims by the confidence of their best evidence, in tenths."""
    overlap: dict[str, float]
    """The share of claims that both this and the named knowledge base cover."""
    linked: float | None = None
    """For a graph, the share of claims that name one of its concepts."""
    connected: float | None = None
    """For a graph, the share that name two concepts within two steps of each other."""


class UnionFit(Struct, frozen=True):
    """All the knowledge bases together. `gain` is the coverage that it adds to the best one's."""

    fit: float
    coverage: float
    gain: Estimate
    worthwhile: bool


class Profile(Result, frozen=True):
    """`claims` of the `claims_total` were scored. `kbs` is ordered best first."""

    claims: int
    recommended: list[str]
    kbs: list[KbFit]
    claims_total: int
    claims_cut: list[str]
    """Ids of claims whose end the scorer could not read."""
    union: UnionFit | None
    gaps: list[Gap]


@dataclass(frozen=True, slots=True)
class Survey:
    """The claims that were scored, each with every knowledge base's findings."""

    kbs: Sequence[Searchable]
    claims: Sequence[Claim]
    findings: Sequence[Sequence[Findings]]
    ranking: Ranking
    total: int

    @property
    def names(self) -> list[str]:
        return list(map(name_of, self.kbs))


def survey(
    asked: Sequence[Query],
    kbs: Sequence[Searchable],
    finder: EvidenceFinder,
    *,
    exhaustive: bool,
    seed: int,
) -> Survey:
    claims: list[Claim] = []
    findings: list[list[Findings]] = []

    def score(places: Sequence[int]) -> Confidences:
        found = finder.find_all([asked[place] for place in places], kbs)
        claims.extend(asked[place].claim for place in places)
        findings.extend(found)
        return np.array([[of_kb.confidence for of_kb in row] for row in found])

    if exhaustive:
        ranking = Ranking(score(range(len(asked))), seed=seed)
    else:
        ranking = rank_in_rounds(len(asked), score, seed=seed)
    return Survey(kbs, claims, findings, ranking, len(asked))


def summarise(scored: Survey) -> Profile:
    ranking, rows = scored.ranking, list(zip(scored.claims, scored.findings, strict=True))
    cut = [claim.id for claim, row in rows if any(found.claim_cut for found in row)]
    if cut:
        log.warning("Too long for the scorer to read to the end: claim %s", ", ".join(cut[:20]))
    uncovered = [claim.text for claim, row in rows if not any(found.relevant for found in row)]
    return Profile(
        claims=len(scored.claims),
        recommended=[scored.names[kb] for kb in ranking.recommended()],
        kbs=[_kb_fit(scored, kb) for kb in ranking.order],
        claims_total=scored.total,
        claims_cut=cut,
        union=_union_fit(ranking) if len(scored.kbs) > 1 else None,
        gaps=find_gaps(uncovered, scored.kbs),
    )


def _kb_fit(scored: Survey, kb: int) -> KbFit:
    ranking = scored.ranking
    fit, coverage, covered = ranking.fit(kb), ranking.coverage(kb), ranking.covered
    behind = None if kb == ranking.order[0] else ranking.lead(ranking.order[0], kb)
    base, reach = scored.kbs[kb], None
    if isinstance(base, KnowledgeBase) and base.kind == "graph":
        reach = base.graph.reach([claim.text for claim in scored.claims])
    return KbFit(
        name=scored.names[kb],
        fit=fit.mean,
        fit_interval=fit.interval,
        coverage=coverage.mean,
        coverage_interval=coverage.interval,
        behind=behind,
        tied=behind is not None and behind.spans(0),
        only_here=float((covered[:, kb] & (covered.sum(axis=1) == 1)).mean()),
        top_bm25=float(np.mean([row[kb].retrieval_score for row in scored.findings])),
        histogram=np.histogram(ranking.confidences[:, kb], _HISTOGRAM_BINS, (0, 1))[0].tolist(),
        overlap={
            scored.names[other]: float((covered[:, kb] & covered[:, other]).mean())
            for other in ranking.order
        },
        linked=reach.linked if reach else None,
        connected=reach.connected if reach else None,
    )


def _union_fit(ranking: Ranking) -> UnionFit:
    by_any = ranking.covered.any(axis=1)
    added = by_any & ~ranking.covered[:, ranking.order[0]]
    gain = estimate(added, risk=ranking.risk, seed=ranking.seed)
    fit = float(ranking.confidences.max(axis=1).mean())
    return UnionFit(fit, float(by_any.mean()), gain, gain.low > _WORTHWHILE_GAIN)
