"""BM25 over any number of shards, with their statistics pooled."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import is_

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import InputError, OptionError
from kbkit.execution.addresses import address_table
from kbkit.execution.pool import usable_cores
from kbkit.retrieval.maxscore import MOST_TERMS, Batch, look_up, search, segment_arrays
from kbkit.retrieval.ranking import Ranking, Scope
from kbkit.store.shard import State
from kbkit.store.shelf import Shelf
from kbkit.text import analyzer
from kbkit.text.keys import keys_of

_QUERIES_PER_BATCH = 256


@dataclass(frozen=True, slots=True)
class Weighting:
    """BM25's settings. A term in the title counts as `title_weight` terms in the text."""

    k1: float = 0.9
    b: float = 0.4
    title_weight: float = 2.0

    def __post_init__(self) -> None:
        if not (0 <= self.k1 <= 1000 and 0 <= self.b <= 1 and 0.001 <= self.title_weight <= 1000):
            raise OptionError(
                "k1 must be from 0 to 1000, b from 0 to 1 and title_weight from 0.001 to 1000, "
                f"not {self.k1}, {self.b} and {self.title_weight}"
            )


class Bm25:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._documents = sum(int(shard.counts[State.VISIBLE]) for shard in shelf.shards)

    @cached_property
    def _mean_length(self) -> float:
        return sum(shard.visible_length for shard in self._shelf.shards) / self._documents or 1.0

    @cached_property
    def _segments(self) -> NDArray[np.int64]:
        shards = self._shelf.shards
        return address_table([segment_arrays(each) for shard in shards for each in shard.segments])

    @cached_property
    def _whole_scope(self) -> NDArray[np.int64]:
        return self._scopes([shard.states for shard in self._shelf.shards])

    def _scopes(self, hidden: list[NDArray[np.uint8]]) -> NDArray[np.int64]:
        return address_table(
            [
                (rows[each.rows], shard.arrays["days"][1, each.rows])
                for shard, rows in zip(self._shelf.shards, hidden, strict=True)
                for each in shard.segments
            ]
        )

    def idf(self, terms: Sequence[str]) -> list[float]:
        return self._look_up(terms)[0]

    def _look_up(self, terms: Sequence[str]) -> tuple[list[float], NDArray[np.uint32]]:
        """Each term's inverse document frequency, and where its postings are in each segment."""
        frequencies, spans = look_up(self._segments, keys_of(terms))
        total = self._documents
        return [math.log1p((total - n + 0.5) / (n + 0.5)) for n in frequencies.tolist()], spans

    def rank(
        self, queries: Sequence[str], k: int, scope: Scope, weighting: Weighting
    ) -> Iterator[Ranking]:
        """Rankings come as their batches finish, so that the caller's work overlaps the search."""
        k = min(k, self._documents)
        if not k or not queries:
            yield from (Ranking([], []) for _ in queries)
            return
        k1, b = weighting.k1, weighting.b
        constants = np.array(
            [weighting.title_weight, k1 * (1 - b), k1 * b / self._mean_length], "f4"
        )
        # The tables hold addresses alone. The shelf and `scope` keep the arrays alive.
        unfiltered = all(map(is_, scope.hidden, (shard.states for shard in self._shelf.shards)))
        scopes = self._whole_scope if unfiltered else self._scopes(scope.hidden)
        cores = usable_cores()
        size = min(_QUERIES_PER_BATCH, max(16, -(-len(queries) // cores)), max(1, (1 << 22) // k))

        def rank_batch(start: int) -> list[Ranking]:
            batch = slice(start, start + size)
            return self._rank(queries[batch], k, scopes, scope.cutoffs[batch], constants)

        if len(queries) <= size:
            yield from rank_batch(0)
            return
        threads = ThreadPoolExecutor(cores)
        try:
            yield from chain.from_iterable(threads.map(rank_batch, range(0, len(queries), size)))
        finally:
            threads.shutdown(cancel_futures=True)

    def _rank(
        self,
        queries: Sequence[str],
        k: int,
        scopes: NDArray[np.int64],
        cutoffs: NDArray[np.int32],
        constants: NDArray[np.float32],
    ) -> list[Ranking]:
        bags = [Counter(analyzer.terms(query)) for query in queries]
        # Numbering terms alphabetically makes the order of equal weights the same in any batch.
        numbers = {term: n for n, term in enumerate(sorted({t for bag in bags for t in bag}))}
        idf, spans = self._look_up(list(numbers))
        sizes = [len(bag) for bag in bags]
        if max(sizes) > MOST_TERMS:
            raise InputError(f"a query may have {MOST_TERMS:,} distinct terms, not {max(sizes):,}")
        terms = np.array([numbers[term] for bag in bags for term in bag], np.int64)
        weights = (np.array(idf)[terms] * [n for bag in bags for n in bag.values()]).astype("f4")
        order = np.lexsort((terms, -weights, np.repeat(np.arange(len(bags)), sizes)))
        batch = Batch(np.cumsum([0, *sizes], dtype=np.int64), terms[order], weights[order], cutoffs)
        heaps = search(self._segments, scopes, spans, batch, constants, k)
        best = np.sort(heaps, axis=1)[:, ::-1]
        scores = (best >> np.uint64(32)).astype(np.uint32).view(np.float32).tolist()
        positions = (~best.astype(np.uint32)).tolist()
        found = np.count_nonzero(best, axis=1).tolist()
        return [
            Ranking(where[:count], score[:count])
            for where, score, count in zip(positions, scores, found, strict=True)
        ]
