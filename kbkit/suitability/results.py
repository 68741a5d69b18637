"""What `evaluate` returns."""

from typing import Literal

from msgspec import Struct

from kbkit.records import Evidence, Label, Result
from kbkit.suitability import metrics
from kbkit.suitability.diagnosis import Cause

Kind = Literal["kb", "none", "all", "best-per-task", "best-per-claim"]


class GoldScores(Result, frozen=True):
    """Shares of the `claims` with gold evidence for which a step kept a whole set of it."""

    claims: int
    in_kb: float
    document_recall: float
    sentence_recall: float
    fever_score: float
    """Of all claims: rightly labelled and, unless NOT_ENOUGH_INFO, with such a set among five."""


class Row(Result, frozen=True):
    """One claim on one knowledge base."""

    claims: str
    kb: str
    id: str
    claim: str
    truth: str
    label: Label
    right: bool
    review: bool
    cause: Cause | None
    evidence: list[Evidence]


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
    balanced_accuracy: float
    """The mean of each true label's share of right verdicts."""
    false_supported: float | None
    """The share of false or unsupported claims that came back SUPPORTED."""
    gold: GoldScores | None
    errors: dict[Cause, int]
    """Wrong verdicts by their cause, where gold evidence or the true label tells it."""


class Task(Result, frozen=True):
    """A claim set, with the accuracy of always answering its commonest label."""

    name: str
    claims: int
    majority_label: str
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
    rows: list[Row]
