"""Claims as they are searched for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import repeat
from pathlib import Path

from kbkit.evidence.options import CheckOptions
from kbkit.records import Claim
from kbkit.retrieval.filters import cutoffs


@dataclass(frozen=True, slots=True)
class Query:
    """A claim, and the day before which its evidence must be dated."""

    claim: Claim
    before: date | None = None
    claim_files: tuple[Path, ...] = ()
    """Where the claims were read. Those files are no evidence for them."""


def queries(
    claims: Sequence[Claim], options: CheckOptions, files: Sequence[Path] = ()
) -> list[Query]:
    before = cutoffs(options.before, claims)
    days = before if isinstance(before, list) else repeat(before, len(claims))
    return list(map(Query, claims, days, repeat(tuple(files), len(claims)), strict=True))
