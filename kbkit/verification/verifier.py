"""What kbkit needs from anything that turns evidence into verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kbkit.evidence.findings import Findings
from kbkit.models.checkpoint import Checkpoint
from kbkit.records import Claim, Verdict


@dataclass(frozen=True, slots=True)
class Case:
    """A claim and its evidence. `rivals` are other knowledge bases' findings, which may object."""

    claim: Claim
    findings: Findings
    rivals: Sequence[Findings] = ()


class Verifier(Protocol):
    @property
    def checkpoint(self) -> Checkpoint: ...

    def judge(self, cases: Sequence[Case]) -> list[Verdict]: ...
