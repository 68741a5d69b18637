"""An evaluation, told as a report."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import structs

from kbkit.reports.of_verdicts import LABEL_NAMES
from kbkit.reports.report import (
    Entry,
    Point,
    Report,
    Scatter,
    Section,
    Table,
    Value,
    counted,
    quote,
)
from kbkit.suitability.diagnosis import Cause
from kbkit.suitability.results import Cell, Correlation, Evaluation, Row

type Rows = Mapping[tuple[str, str], Sequence[Cell]]

_ROW_NOTES = {
    "none": "None uses no evidence.",
    "all": "All pools the knowledge bases.",
    "best-per-task": "Best Evidence (task) takes the one with the best fit for the whole set.",
    "best-per-claim": "Best Evidence (claim) takes the most confident one for each claim.",
}


def evaluation_report(evaluation: Evaluation, provenance: Mapping[str, str]) -> Report:
    rows: dict[tuple[str, str], list[Cell]] = {}
    for cell in evaluation.cells:
        rows.setdefault((cell.kind, cell.kb), []).append(cell)
    means = {name: _mean_accuracy(row) for (kind, name), row in rows.items() if kind == "kb"}
    best = max(means, key=means.__getitem__)
    headline = f"The most accurate knowledge base is {best}, at {means[best]:.0%}."
    if chosen := next((row for (kind, _), row in rows.items() if kind == "best-per-task"), None):
        headline += f" Choosing by fit gives {_mean_accuracy(chosen):.0%}."
    claims = counted(sum(task.claims for task in evaluation.tasks), "labelled claim")
    majority = fmean(task.majority_accuracy for task in evaluation.tasks)
    return Report(
        title="How accurate is each knowledge base?",
        headline=headline,
        summary=f"Measured on {claims} in {counted(len(evaluation.tasks), 'set')}, each set "
        f"counting equally. Always answering a set's commonest label gives {majority:.0%}.",
        sections=[
            _accuracy(evaluation, rows),
            *_causes(evaluation),
            _correlations(evaluation),
            _quality(evaluation),
            Section(
                "Confusion matrices",
                "Rows are the true labels, and columns the verdicts.",
                [_confusion(cell) for cell in evaluation.cells],
            ),
        ],
        entries=list(map(_entry, evaluation.rows)),
        provenance=provenance,
        data=structs.asdict(evaluation),
        sheet=[
            ["claims", "kb", "accuracy", "accuracy_low", "accuracy_high", "macro_f1", "fit"],
            *(
                [
                    c.claims,
                    c.kb,
                    *(round(x, 4) for x in (c.accuracy, *c.interval, c.macro_f1, c.fit)),
                ]
                for c in evaluation.cells
            ),
        ],
    )


def _mean_accuracy(cells: Sequence[Cell]) -> float:
    return fmean(cell.accuracy for cell in cells)


def _accuracy(evaluation: Evaluation, rows: Rows) -> Section:
    def value(cell: Cell) -> Value:
        rivals = [c.accuracy for c in evaluation.cells if (c.claims, c.kind) == (cell.claims, "kb")]
        return Value(
            f"{100 * cell.accuracy:.0f}",
            strong=cell.kind == "kb" and cell.accuracy == max(rivals),
            aside="{:.0f}–{:.0f}".format(*(100 * end for end in cell.interval)),
        )

    table = [
        [Value(name), *map(value, row), Value(f"{100 * _mean_accuracy(row):.0f}")]
        for (_, name), row in rows.items()
    ]
    shares = [task.majority_accuracy for task in evaluation.tasks]
    table.append(
        [Value("Majority label"), *(Value(f"{100 * x:.0f}") for x in (*shares, fmean(shares)))]
    )
    notes = [_ROW_NOTES[kind] for kind, _ in rows if kind in _ROW_NOTES]
    return Section(
        "Accuracy",
        " ".join(["Percent of claims labelled rightly, with 95% intervals.", *notes]),
        [Table(["Knowledge base", *(task.name for task in evaluation.tasks), "Mean"], table)],
        brief=True,
    )


def _causes(evaluation: Evaluation) -> list[Section]:
    rows = [
        [
            Value(cell.claims),
            Value(cell.kb),
            *(Value(f"{x:.0%}") for x in (gold.in_kb, gold.document_recall, gold.sentence_recall)),
            Value(f"{gold.fever_score:.0%}"),
        ]
        for cell in evaluation.cells
        if (gold := cell.gold) and cell.kind == "kb"
    ]
    errors = [
        [Value(cell.claims), Value(cell.kb), *(Value(f"{n:,}") for n in cell.errors.values())]
        for cell in evaluation.cells
        if cell.gold and cell.kind == "kb"
    ]
    names = ["Claims", "Knowledge base"]
    recalls = ["Evidence there", "Document recall", "Sentence recall", "FEVER score"]
    tables = [
        Table([*names, *recalls], rows, names=2),
        Table([*names, *(cause.capitalize() for cause in Cause)], errors, names=2),
    ]
    text = (
        "The share of claims whose gold evidence the knowledge base has, that search finds, and "
        "that is among the five best sentences. Then the wrong verdicts, by the step that failed."
    )
    return [Section("Why verdicts went wrong", text, tables, brief=True)] if rows else []


def _entry(row: Row) -> Entry:
    outcome = "" if row.right else f" The truth is {_name(row.truth).lower()}."
    return Entry(
        id=row.id,
        claim=row.claim,
        status="Right" if row.right else "Wrong",
        tone="supports" if row.right else "refutes",
        tags=[row.cause.capitalize()] if row.cause else [],
        note=f"{row.claims} on {row.kb}: {_name(row.label).lower()}.{outcome}",
        quotes=[quote(found, (found.stance or "").lower()) for found in row.evidence],
    )


def _name(truth: str) -> str:
    return truth.replace("_", " ").capitalize()


def _correlations(evaluation: Evaluation) -> Section:
    def row(name: str, found: Correlation) -> list[Value]:
        pair = found.pooled, found.within_task
        return [Value(name), *(Value("n/a" if r is None else f"{r:.2f}") for r in pair)]

    cells = [cell for cell in evaluation.cells if cell.kind == "kb"]
    by_fit = [Point(cell.fit, cell.accuracy, cell.claims, cell.kb) for cell in cells]
    by_bm25 = [Point(cell.top_bm25, cell.accuracy, cell.claims, cell.kb) for cell in cells]
    rows = [row("Top BM25", evaluation.bm25_correlation), row("Fit", evaluation.fit_correlation)]
    return Section(
        "What foretells accuracy",
        "Pearson's r with accuracy. Within a task, each claim set's own means are taken away "
        "first: that is the figure for choosing among knowledge bases.",
        [Table(["Measure", "Pooled", "Within task"], rows)],
        [
            Scatter("Top BM25 score", 4 * (max(point.x for point in by_bm25) // 4 + 1), by_bm25),
            Scatter("Fit", 1, by_fit),
        ],
        brief=evaluation.fit_correlation.pooled is not None,
    )


def _quality(evaluation: Evaluation) -> Section:
    header = [
        "Claims",
        "Knowledge base",
        "Fit",
        "Macro-F1",
        "Calibration error",
        "Decided",
        "Unflagged",
    ]
    rows = [
        [
            Value(cell.claims),
            Value(cell.kb),
            *(Value(f"{x:.2f}") for x in (cell.fit, cell.macro_f1, cell.calibration_error)),
            Value(f"{cell.decided:,}"),
            Value(
                f"{cell.trusted:,}",
                aside=f"{cell.trusted_right / cell.trusted:.0%} right" if cell.trusted else "",
            ),
        ]
        for cell in evaluation.cells
    ]
    return Section(
        "Quality of the verdicts",
        "Decided counts verdicts of supported or refuted. Unflagged counts those of them that are "
        "not marked for review.",
        [Table(header, rows, names=2)],
    )


def _confusion(cell: Cell) -> Table:
    total = sum(sum(row.values()) for row in cell.confusion.values())
    rows = [
        [Value(_name(label)), *(Value(f"{n:,}", shade=n / total) for n in row.values())]
        for label, row in cell.confusion.items()
    ]
    return Table(["Truth", *LABEL_NAMES.values()], rows, caption=f"{cell.claims} on {cell.kb}")
