"""Queries as the weighted terms that BM25's kernel takes."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import InputError
from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array
from kbkit.text import analyzer
from kbkit.text.keys import keys_of

MOST_TERMS = 10_000
"""The kernel rounds each term's bound up, and their sum must still fit in 16 bits."""


class Batch(NamedTuple):
    """Query `q` has the terms and weights from `offsets[q]` to `offsets[q + 1]`, heaviest first."""

    offsets: NDArray[np.int64]
    terms: NDArray[np.int64]
    weights: NDArray[np.float32]


class Queries:
    def __init__(self, texts: Sequence[str]) -> None:
        terms = list(map(analyzer.terms, texts))
        self._ends = np.fromiter(accumulate(map(len, terms), initial=0), np.int64)
        asked = keys_of(chain.from_iterable(terms))
        # Terms are numbered in key order, which puts equal weights in one order in any batch.
        self.keys = np.array(sorted(set(asked.tolist())), np.uint64)
        self._asked = self.keys.searchsorted(asked)

    def weighed(self, idf: NDArray[np.float64]) -> Batch:
        """`idf` has a value for each of `keys`."""
        offsets, terms, ranks, most = _weigh(self._asked, self._ends, idf)
        if most > MOST_TERMS:
            raise InputError(f"a query may have {MOST_TERMS:,} distinct terms, not {most:,}")
        order = np.lexsort((terms, ranks))
        return Batch(offsets, terms[order], (~ranks[order].astype(np.uint32)).view(np.float32))


@kernel
def _weigh(asked: Array, ends: Array, idf: Array) -> tuple[Array, Array, Array, int]:
    """Each query's distinct terms. A rank is the query above its weight's bits, inverted."""
    counts, offsets = np.zeros(len(idf), np.int64), np.zeros(len(ends), np.int64)
    terms, ranks = np.empty(len(asked), np.int64), np.empty(len(asked), np.int64)
    found = most = 0
    for query in range(len(ends) - 1):
        for at in range(ends[query], ends[query + 1]):
            terms[found] = term = asked[at]
            counts[term] += 1
            found += counts[term] == 1
        for at in range(offsets[query], found):
            weight = np.float32(idf[terms[at]] * counts[terms[at]])
            ranks[at], counts[terms[at]] = (
                query << 32 | 0xFFFFFFFF - np.int64(weight.view(np.uint32)),
                0,
            )
        offsets[query + 1], most = found, max(most, found - offsets[query])
    return offsets, terms[:found], ranks[:found], most
