"""A claim with its evidence, and what turns such cases into verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kbkit.evidence.findings import Findings, pooled
from kbkit.evidence.options import Select
from kbkit.records import Claim, Verdict


@dataclass(frozen=True, slots=True)
class Case:
    """A claim and its evidence. `rivals` are other knowledge bases' findings, which may object."""

    claim: Claim
    findings: Findings
    rivals: Sequence[Findings] = ()


class Decider(Protocol):
    @property
    def description(self) -> str:
        """The model and its revision, for a report."""

    def decide(self, cases: Sequence[Case]) -> list[Verdict]: ...


def case_of(claim: Claim, row: Sequence[Findings], select: Select) -> Case:
    """`row` has each knowledge base's findings, that of the best fit first."""
    if select == "all" and len(row) > 1:
        return Case(claim, pooled(row), row)
    if select == "per-claim":
        row = sorted(row, key=lambda found: -found.confidence)
    return Case(claim, row[0], row[1:])
