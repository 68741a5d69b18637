"""Accuracy of labelled claim sets on each knowledge base, and how well fit foretells it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from kbkit.evidence.finder import steps
from kbkit.evidence.findings import Findings, pooled
from kbkit.progress import stage
from kbkit.records import Label, Result, Verdict
from kbkit.suitability import metrics
from kbkit.suitability.profile import Survey
from kbkit.suitability.statistics import correlation, estimate
from kbkit.verification.cases import Case, Decider

Kind = Literal["kb", "none", "all", "best-per-task", "best-per-claim"]

_ROW_NAMES: dict[Kind, str] = {
    "none": "None",
    "all": "All",
    "best-per-task": "Best Evidence (task)",
    "best-per-claim": "Best Evidence (claim)",
}


class Cell(Result, frozen=True):
    """One claim set on one knowledge base, or on one way of choosing among them."""

    claims: str
    kb: str
    accuracy: float
    interval: tuple[float, float]
    macro_f1: float
    fit: float
    kind: Kind
    top_bm25: float
    calibration_error: float
    decided: int
    """Verdicts of SUPPORTED or REFUTED."""
    trusted: int
    """Those of them not marked for review."""
    trusted_right: int
    confusion: metrics.Confusion


class Task(Struct, frozen=True):
    """A claim set, with the accuracy of always answering its commonest label."""

    name: str
    claims: int
    majority_label: Label
    majority_accuracy: float
    recommended: list[str]


class Correlation(Struct, frozen=True):
    """Pearson's r with accuracy, over the cells of single knowledge bases."""

    pooled: float | None
    within_task: float | None


class Evaluation(Result, frozen=True):
    cells: list[Cell]
    tasks: list[Task]
    fit_correlation: Correlation
    bm25_correlation: Correlation


def evaluate_task(name: str, scored: Survey, decider: Decider) -> tuple[Task, list[Cell]]:
    truth = [claim.label for claim in scored.claims if claim.label]
    rows, order = scored.findings, scored.ranking.order

    def cell(kb: str, kind: Kind, findings: Sequence[Findings]) -> Cell:
        verdicts: list[Verdict] = []
        with stage(f"Checking {name} on {kb}", len(findings)) as advance:
            for step in steps(list(map(Case, scored.claims, findings, strict=True))):
                verdicts += decider.decide(step)
                advance(len(step))
        return _measure(name, kb, kind, truth, findings, verdicts)

    cells = [cell(kb, "kb", [row[at] for row in rows]) for at, kb in enumerate(scored.names)]
    choices: dict[Kind, list[Findings]] = {"none": [Findings() for _ in rows]}
    if len(scored.kbs) > 1:
        choices["all"] = [pooled(row) for row in rows]
        choices["best-per-task"] = [row[order[0]] for row in rows]
        choices["best-per-claim"] = [max(row, key=lambda found: found.confidence) for row in rows]
    cells += [cell(_ROW_NAMES[kind], kind, findings) for kind, findings in choices.items()]
    label, count = Counter(truth).most_common(1)[0]
    recommended = [scored.names[kb] for kb in scored.ranking.recommended()]
    return Task(name, len(truth), label, count / len(truth), recommended), cells


def _measure(
    name: str,
    kb: str,
    kind: Kind,
    truth: Sequence[Label],
    findings: Sequence[Findings],
    verdicts: Sequence[Verdict],
) -> Cell:
    right = [verdict.label is label for verdict, label in zip(verdicts, truth, strict=True)]
    decided = [at for at, v in enumerate(verdicts) if v.label is not Label.NOT_ENOUGH_INFO]
    trusted = [at for at in decided if not verdicts[at].review]
    accuracy, confusion = estimate(right), metrics.confusion(truth, verdicts)
    return Cell(
        claims=name,
        kb=kb,
        accuracy=accuracy.mean,
        interval=accuracy.interval,
        macro_f1=metrics.macro_f1(confusion),
        fit=float(np.mean([found.confidence for found in findings])),
        kind=kind,
        top_bm25=float(np.mean([found.retrieval_score for found in findings])),
        calibration_error=metrics.calibration_error(right, verdicts),
        decided=len(decided),
        trusted=len(trusted),
        trusted_right=sum(right[at] for at in trusted),
        confusion=confusion,
    )


def conclude(results: Sequence[tuple[Task, list[Cell]]]) -> Evaluation:
    cells = [cell for _, of_task in results for cell in of_task]
    single = [cell for cell in cells if cell.kind == "kb"]
    accuracies, tasks = [cell.accuracy for cell in single], [cell.claims for cell in single]

    def with_accuracy(values: list[float]) -> Correlation:
        return Correlation(correlation(values, accuracies), correlation(values, accuracies, tasks))

    return Evaluation(
        cells,
        [task for task, _ in results],
        with_accuracy([cell.fit for cell in single]),
        with_accuracy([cell.top_bm25 for cell in single]),
    )
