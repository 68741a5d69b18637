"""Which rows a search may return: the visible ones that pass its filters, and some hidden ones.

A duplicate has a date and a source of its own. So where it passes the filters and its survivor does
not, it is returned in the survivor's place. Of several such copies of a text, the oldest is.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.addresses import address_table
from kbkit.retrieval.protocol import Where, accepted
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.facets import UNDATED, facet
from kbkit.store.ledger import NOBODY
from kbkit.text.keys import keys_of

NO_CUTOFF = 1 << 31
"""Stands for a query's cut-off if it has none, and is later than an undated document."""
_NO_LIMIT = np.iinfo(np.uint32).max
_NO_LIMITS = np.zeros(0, np.uint32)


@dataclass(frozen=True)
class Scope:
    corpus: Corpus
    hidden: list[NDArray[np.uint8]]
    """For each shard, non-zero in the rows that are out of scope."""
    limits: list[NDArray[np.uint32]]
    """For each shard, the latest cut-off under which each row is in scope. Empty if all are."""

    @classmethod
    def unfiltered(cls, corpus: Corpus) -> Scope:
        return cls(corpus, corpus.masks, [_NO_LIMITS] * len(corpus.shards))

    @cached_property
    def table(self) -> NDArray[np.int64]:
        """For each segment, the addresses of its hidden rows, last days and limits."""
        return address_table(
            [
                (hidden[each.rows], shard.arrays["days"][1, each.rows], limits[each.rows])
                for shard, hidden, limits in zip(
                    self.corpus.shards, self.hidden, self.limits, strict=True
                )
                for each in shard.segments
            ]
        )

    def allowed(self, shard: int, cutoff: int) -> NDArray[np.bool_]:
        """The rows of a shard that are in scope for a cut-off, which is zero for none."""
        rows: NDArray[np.bool_] = self.hidden[shard] == 0
        if len(limits := self.limits[shard]):
            rows &= limits >= np.uint32(cutoff or NO_CUTOFF)
        if cutoff:
            last_days = self.corpus.shards[shard].arrays["days"][1]
            rows &= last_days < cutoff if len(last_days) else False
        return rows


class Copies(NamedTuple):
    """Hidden duplicates, with those of one text side by side and the oldest of them first."""

    positions: Positions
    texts: NDArray[np.uint64]
    survivors: Positions
    """`NOBODY` for one in another knowledge base, which passes no filter here."""
    survivor_days: NDArray[np.uint32]

    @classmethod
    def of(cls, corpus: Corpus, positions: Positions, survivors: Positions) -> Copies:
        order = positions.argsort()
        positions, survivors = positions[order], survivors[order]
        # Members of a union keep their copies apart, as they do their survivors.
        texts = corpus.column("digests", positions)[:, 0] + survivors.view(np.uint64)
        distinct, places = np.unique(survivors.clip(0), return_inverse=True)
        days = np.where(survivors == NOBODY, UNDATED[1], corpus.days(distinct)[places, 1])
        order = np.lexsort((corpus.days(positions)[:, 1], texts))
        return cls(positions[order], texts[order], survivors[order], days[order].astype(np.uint32))


def filtered(corpus: Corpus, copies: Copies | None, where: Where | None) -> Scope:
    """The scope of a search with `where`, or cut-offs, or both."""
    hidden, failing = corpus.masks, None
    if where:
        failing = _failing(corpus, where)
        hidden = [mask | failing[span] for mask, (_, span) in zip(hidden, corpus, strict=True)]
    limits = [_NO_LIMITS] * len(hidden)
    if copies is None:
        return Scope(corpus, hidden, limits)
    positions, texts, survivors, days = copies
    if failing is not None:
        passing = np.flatnonzero(failing[positions] == 0)
        positions, texts, survivors, days = Copies._make(each[passing] for each in copies)
        days[(survivors == NOBODY) | (failing[survivors] != 0)] = _NO_LIMIT
    oldest = np.flatnonzero(np.diff(texts, prepend=~texts[:1]))
    oldest = oldest[positions[oldest].argsort()]
    positions, days, hidden = positions[oldest], days[oldest], list(hidden)
    cuts = positions.searchsorted(corpus.starts)
    for number in np.flatnonzero(np.diff(cuts)).tolist():
        inside = slice(cuts[number], cuts[number + 1])
        rows = positions[inside] - corpus.starts[number]
        hidden[number] = hidden[number].copy()
        hidden[number][rows] = 0
        limits[number] = np.full(len(hidden[number]), _NO_LIMIT, np.uint32)
        limits[number][rows] = days[inside]
    return Scope(corpus, hidden, limits)


def _failing(corpus: Corpus, where: Where) -> NDArray[np.uint8]:
    """Non-zero at each position whose own meta fails `where`."""
    failing = None
    for field, wanted in where.items():
        keys = keys_of(facet(field, value) for value in accepted(wanted))
        lacking = np.ones(len(corpus), np.uint8)
        for shard, span in corpus:
            rows = lacking[span]
            rows[shard.rows_with("facet", keys)] = 0
            if "meta_rows" in shard.arrays:
                rows[:] = rows[shard.arrays["meta_rows"]]
        failing = lacking if failing is None else failing | lacking
    assert failing is not None
    return failing
