"""Claims as they are searched for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import repeat
from pathlib import Path

from kbkit.evidence.options import CheckOptions
from kbkit.records import Claim
from kbkit.retrieval.filters import cutoffs
from kbkit.text.dates import date_of
from kbkit.text.relative_dates import with_absolute_dates
from kbkit.text.spelling import as_sentence


@dataclass(frozen=True, slots=True)
class Query:
    claim: Claim
    text: str
    """The claim as it is searched for and scored."""
    before: date | None = None
    """The day before which its evidence must be dated."""
    claim_files: tuple[Path, ...] = ()
    """Where the claims were read. Those files are no evidence for them."""


def queries(
    claims: Sequence[Claim], options: CheckOptions, files: Sequence[Path] = ()
) -> list[Query]:
    before = cutoffs(options.before, claims)
    days = before if isinstance(before, list) else repeat(before, len(claims))
    return [
        Query(
            claim,
            claim.text if options.pipeline == "paper" else as_sentence(dated(claim)),
            day,
            tuple(files),
        )
        for claim, day in zip(claims, days, strict=True)
    ]


def dated(claim: Claim) -> str:
    """The claim with "last year" and the like resolved from its own date, if it has one."""
    return with_absolute_dates(claim.text, date_of(claim.meta))
