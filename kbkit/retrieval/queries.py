"""Queries as the weighted terms that BM25's kernel takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import InputError
from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array
from kbkit.text.lexicon import STOP, Lexicon, end_to_end

MOST_TERMS = 10_000
"""The kernel rounds each term's bound up, and their sum must still fit in 16 bits."""


class Batch(NamedTuple):
    """Query `q` has the terms and weights from `offsets[q]` to `offsets[q + 1]`, heaviest first."""

    offsets: NDArray[np.int64]
    terms: NDArray[np.int64]
    weights: NDArray[np.float32]


class Queries:
    def __init__(self, texts: Sequence[str]) -> None:
        self._tokens = Lexicon().tokenise(*end_to_end(texts))
        # Terms are numbered in key order, which puts equal weights in one order in any batch.
        self.keys = np.array(sorted(set(self._tokens.term_keys.tolist())), np.uint64)

    def weighed(self, idf: NDArray[np.float64]) -> Batch:
        """`idf` has a value for each of `keys`."""
        tokens = self._tokens
        term_of_word = self.keys.searchsorted(tokens.term_keys)
        offsets, terms, ranks, most = _weigh(
            tokens.words, tokens.offsets, term_of_word, idf * (self.keys != STOP)
        )
        if most > MOST_TERMS:
            raise InputError(f"a query may have {MOST_TERMS:,} distinct terms, not {most:,}")
        order = np.lexsort((terms, ranks))
        return Batch(offsets, terms[order], (~ranks[order].astype(np.uint32)).view(np.float32))


@kernel
def _weigh(
    words: Array, ends: Array, term_of_word: Array, idf: Array
) -> tuple[Array, Array, Array, int]:
    """Each query's distinct terms. A rank is the query above its weight's bits, inverted."""
    counts, offsets = np.zeros(len(idf), np.int64), np.zeros(len(ends), np.int64)
    terms, ranks = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    found = most = 0
    for query in range(len(ends) - 1):
        for at in range(ends[query], ends[query + 1]):
            terms[found] = term = term_of_word[words[at]]
            counts[term] += 1
            found += counts[term] == 1 and idf[term] > 0
        for at in range(offsets[query], found):
            weight = np.float32(idf[terms[at]] * counts[terms[at]])
            ranks[at], counts[terms[at]] = (
                query << 32 | 0xFFFFFFFF - np.int64(weight.view(np.uint32)),
                0,
            )
        offsets[query + 1], most = found, max(most, found - offsets[query])
    return offsets, terms[:found], ranks[:found], most
