"""`where` and `before`: what users write as cut-offs, and what a filter cannot judge."""

import logging
from collections.abc import Sequence
from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbkit.errors import InputError, OptionError
from kbkit.records import Claim
from kbkit.retrieval.protocol import Before
from kbkit.store.corpus import Corpus
from kbkit.store.facets import facet
from kbkit.text.dates import is_day_first, readings

_log = logging.getLogger(__name__)


def cutoff_day(written: date | str | int, day_first: bool | None = None) -> date:
    """The first day that a cut-off leaves out. `2016` leaves out all of 2016."""
    found = readings(str(written), day_first)
    if not found:
        raise OptionError(f"{written!r} is not a date. Write it as YYYY-MM-DD")
    if len(found) > 1:
        raise OptionError(
            f"{written!r} could be {found[0].first} or {found[1].first}. Write it as YYYY-MM-DD"
        )
    return found[0].first


def cutoffs(before: date | str | None, claims: Sequence[Claim]) -> date | list[date | None] | None:
    """Resolve `before`, which is a date or the name of the claims' date column."""
    if before is None:
        return None
    if not isinstance(before, str) or readings(before):
        return cutoff_day(before)
    columns = dict.fromkeys(column for claim in claims for column in claim.meta)
    column = next((name for name in columns if facet(name, "") == facet(before, "")), None)
    if column is None:
        raise OptionError(
            f"{before!r} is neither a date nor a column of the claims "
            f"(they have: {', '.join(columns) or 'no other columns'})"
        )
    days: list[date | None] = []
    cells = [str(claim.meta.get(column) or "").strip() for claim in claims]
    day_first = is_day_first(cells)
    for claim, written in zip(claims, cells, strict=True):
        try:
            days.append(cutoff_day(written, day_first) if written else None)
        except OptionError as error:
            raise InputError(f"claim {claim.id}, column {column!r}: {error}") from None
    if undated := days.count(None):
        _log.warning("%d claims have no %r, so no cut-off applies to them", undated, column)
    return days


def cutoff_ordinals(before: Before, queries: int) -> NDArray[np.int32]:
    if before is None or isinstance(before, date | str | int):
        return np.full(queries, 0 if before is None else cutoff_day(before).toordinal(), np.int32)
    if len(before) != queries:
        raise OptionError(f"before has {len(before)} dates for {queries} queries")
    return np.array([0 if day is None else cutoff_day(day).toordinal() for day in before], np.int32)


def fields(corpus: Corpus) -> list[str]:
    """The meta fields that `where` can name."""
    lists = (msgspec.json.decode(shard.arrays["facet_fields"].data) for shard in corpus.shards)
    return sorted({field for names in lists for field in names})


def undated(corpus: Corpus, days: NDArray[np.int32]) -> int:
    """Visible documents with no date, or one too vague to place before or after a cut-off."""
    days = np.unique(days[days > 0])
    count = 0
    for shard in corpus.shards:
        first, last = shard.arrays["days"]
        vague = days.searchsorted(first, "right") < days.searchsorted(last, "right")
        count += int(np.count_nonzero((shard.states == 0) & (vague if len(first) else True)))
    return count
