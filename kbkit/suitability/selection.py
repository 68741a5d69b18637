"""Verifying claims when there are several knowledge bases to choose from."""

import logging
from collections.abc import Iterator, Sequence

from kbkit.evidence.finder import EvidenceFinder, Query, queries, steps
from kbkit.evidence.findings import Findings, pooled
from kbkit.evidence.options import CheckOptions, Select
from kbkit.progress import stage
from kbkit.records import Claim, Verdict
from kbkit.retrieval.protocol import Retriever
from kbkit.suitability.profile import survey
from kbkit.verification.verifier import Case, Verifier

log = logging.getLogger(__name__)


def check_claims(
    claims: Sequence[Claim],
    kbs: Sequence[Retriever],
    finder: EvidenceFinder,
    verifier: Verifier,
    options: CheckOptions,
) -> Iterator[Verdict]:
    """Verdicts in the claims' order, a few at a time as they are reached."""
    asked = queries(claims, options)
    if options.select == "best" and len(kbs) > 1:
        kbs = _best_and_tied(asked, kbs, finder, options.seed)
    with stage("Checking claims", len(asked)) as advance:
        for step in steps(asked, finder.workers):
            rows = zip(step, finder.find(step, kbs), strict=True)
            yield from verifier.judge([_case(q.claim, row, options.select) for q, row in rows])
            advance(len(step))


def _best_and_tied(
    asked: Sequence[Query], kbs: Sequence[Retriever], finder: EvidenceFinder, seed: int
) -> list[Retriever]:
    ranking = survey(asked, kbs, finder, exhaustive=False, seed=seed).ranking
    best, *tied = [kbs[kb] for kb in ranking.recommended() or ranking.order[:1]]
    if not ranking.recommended():
        log.warning("No knowledge base fits these claims. Using the nearest, %s.", best.name)
    elif tied:
        names = ", ".join(kb.name for kb in tied)
        log.info("Using %s, tied with %s. --select all uses them together.", best.name, names)
    else:
        log.info("Using %s, which fits these claims best.", best.name)
    return [best, *tied]


def _case(claim: Claim, row: Sequence[Findings], select: Select) -> Case:
    if select == "all":
        return Case(claim, pooled(row), row if len(row) > 1 else ())
    if select == "per-claim":
        row = sorted(row, key=lambda found: -found.confidence)
    return Case(claim, row[0], row[1:])
