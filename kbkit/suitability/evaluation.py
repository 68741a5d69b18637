"""Accuracy of labelled claim sets on each knowledge base, and how well fit foretells it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from kbkit.evidence.finder import steps
from kbkit.evidence.findings import Findings, pooled
from kbkit.evidence.retrieving import Searchable
from kbkit.progress import stage
from kbkit.records import Claim, Label, Verdict
from kbkit.suitability import metrics
from kbkit.suitability.diagnosis import Cause, Recall, recall_of
from kbkit.suitability.profile import Survey
from kbkit.suitability.results import Cell, Correlation, Evaluation, GoldScores, Kind, Row, Task
from kbkit.suitability.statistics import correlation, estimate
from kbkit.verification.cases import Case, Decider


@dataclass(frozen=True, slots=True)
class Graded:
    """A verdict beside the truth."""

    claim: Claim
    findings: Findings
    verdict: Verdict
    recall: Recall | None

    @property
    def right(self) -> bool:
        return metrics.is_right(metrics.truth_of(self.claim), self.verdict.label)

    @property
    def cause(self) -> Cause | None:
        if self.right:
            return None
        if self.recall:
            return self.recall.cause
        return Cause.MISJUDGED if self.claim.label is Label.NOT_ENOUGH_INFO else None


type TaskResult = tuple[Task, list[Cell], list[Row]]


def evaluate_task(name: str, scored: Survey, decider: Decider) -> TaskResult:
    found, best = scored.findings, scored.ranking.order[0]
    ways: list[tuple[str, Kind, Sequence[Searchable], list[Findings]]] = [
        (kb, "kb", [scored.kbs[at]], [row[at] for row in found])
        for at, kb in enumerate(scored.names)
    ]
    ways.append(("None", "none", [], [Findings() for _ in found]))
    if len(scored.kbs) > 1:
        surest = [max(row, key=lambda one: one.confidence) for row in found]
        ways += [
            ("All", "all", scored.kbs, list(map(pooled, found))),
            ("Best Evidence (task)", "best-per-task", *ways[best][2:]),
            ("Best Evidence (claim)", "best-per-claim", scored.kbs, surest),
        ]
    cells, rows = [], []
    for kb, kind, searched, findings in ways:
        cases = list(map(Case, scored.claims, findings, strict=True))
        graded = list(_graded(f"Checking {name} on {kb}", cases, searched, decider))
        cells.append(_cell(name, kb, kind, graded))
        rows += [_row(name, kb, one) for one in graded if kind == "kb"]
    truth, count = Counter(map(metrics.truth_of, scored.claims)).most_common(1)[0]
    recommended = [scored.names[kb] for kb in scored.ranking.recommended()]
    return Task(name, len(found), truth, count / len(found), recommended), cells, rows


def _graded(
    label: str, cases: Sequence[Case], kbs: Sequence[Searchable], decider: Decider
) -> Iterator[Graded]:
    with stage(label, len(cases)) as advance:
        for step in steps(cases):
            for case, verdict in zip(step, decider.decide(step), strict=True):
                needs_evidence = case.claim.label is not Label.NOT_ENOUGH_INFO
                recall = (
                    recall_of(case.claim, case.findings, verdict, kbs) if needs_evidence else None
                )
                yield Graded(case.claim, case.findings, verdict, recall)
            advance(len(step))


def _row(name: str, kb: str, one: Graded) -> Row:
    claim, verdict = one.claim, one.verdict
    outcome = verdict.label, one.right, verdict.review, one.cause, verdict.evidence
    return Row(name, kb, claim.id, claim.text, metrics.truth_of(claim), *outcome)


def _cell(name: str, kb: str, kind: Kind, graded: Sequence[Graded]) -> Cell:
    decided = [one for one in graded if one.verdict.label is not Label.NOT_ENOUGH_INFO]
    trusted = [one for one in decided if not one.verdict.review]
    # A claim that is left open for want of evidence is given no confidence to be wrong about.
    weighed = [one for one in graded if one.verdict.evidence or one.verdict.flags]
    accuracy = estimate([one.right for one in graded])
    confusion = metrics.confusion(
        [metrics.truth_of(one.claim) for one in graded], [one.verdict for one in graded]
    )
    causes = Counter(one.cause for one in graded)
    return Cell(
        claims=name,
        kb=kb,
        accuracy=accuracy.mean,
        interval=accuracy.interval,
        macro_f1=metrics.macro_f1(confusion),
        fit=fmean(one.findings.confidence for one in graded),
        kind=kind,
        top_bm25=fmean(one.findings.retrieval_score for one in graded),
        calibration_error=metrics.calibration_error(
            [one.right for one in weighed], [one.verdict for one in weighed]
        ),
        decided=len(decided),
        trusted=len(trusted),
        trusted_right=sum(one.right for one in trusted),
        confusion=confusion,
        balanced_accuracy=metrics.balanced_accuracy(confusion),
        false_supported=metrics.false_supported(confusion),
        gold=_gold_scores(graded),
        errors={cause: causes[cause] for cause in Cause},
    )


def _gold_scores(graded: Sequence[Graded]) -> GoldScores | None:
    if not (recalls := [one.recall for one in graded if one.recall]):
        return None
    shown = (
        one.claim.label is Label.NOT_ENOUGH_INFO or bool(one.recall and one.recall.predicted)
        for one in graded
    )
    return GoldScores(
        claims=len(recalls),
        in_kb=fmean(one.in_kb for one in recalls),
        document_recall=fmean(one.retrieved for one in recalls),
        sentence_recall=fmean(one.predicted for one in recalls),
        fever_score=fmean(
            one.right and is_shown for one, is_shown in zip(graded, shown, strict=True)
        ),
    )


def conclude(results: Sequence[TaskResult]) -> Evaluation:
    cells = [cell for _, of_task, _ in results for cell in of_task]
    single = [cell for cell in cells if cell.kind == "kb"]
    accuracies, tasks = [cell.accuracy for cell in single], [cell.claims for cell in single]

    def with_accuracy(values: list[float]) -> Correlation:
        return Correlation(correlation(values, accuracies), correlation(values, accuracies, tasks))

    return Evaluation(
        cells,
        [task for task, _, _ in results],
        with_accuracy([cell.fit for cell in single]),
        with_accuracy([cell.top_bm25 for cell in single]),
        [row for _, _, rows in results for row in rows],
    )
