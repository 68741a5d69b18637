"""An ablation, told as a report."""

from kbkit.reports.report import Report, Section, Table, Value, counted
from kbkit.suitability.ablation import FULL, Ablation, Variant


def ablation_report(ablation: Ablation) -> Report:
    header = ["Claims", "Variant", "Accuracy, % (95% interval)", "Change (95% interval)"]
    table = Table(header, list(map(_cells, ablation.rows)), names=2)
    return Report(
        title="What does each part of Decker add?",
        headline=f"Each variant is the mean of {counted(len(ablation.rows[0].by_seed), 'run')}.",
        summary="A change whose interval spans 0 may be chance.",
        sections=[Section("Variants", tables=[table], brief=True)],
        entries=[],
        provenance={},
        data={"rows": ablation.rows},
        sheet=[header, *([str(cell) for cell in row] for row in table.rows)],
    )


def _cells(row: Variant) -> list[Value]:
    accuracy = _percent(row.accuracy, row.interval, ".1f")
    change = Value("") if row.variant == FULL else _percent(row.change, row.change_interval, "+.1f")
    return [Value(row.claims), Value(row.variant), accuracy, change]


def _percent(middle: float, interval: tuple[float, float], style: str) -> Value:
    return Value(
        f"{100 * middle:{style}}", aside=" to ".join(f"{100 * x:{style}}" for x in interval)
    )
