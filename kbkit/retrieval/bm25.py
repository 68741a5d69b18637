"""BM25 over any number of shards, with their statistics pooled."""

from array import array
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import OptionError
from kbkit.execution.addresses import address_table
from kbkit.execution.pool import usable_cores
from kbkit.retrieval.maxscore import own_scratch, search
from kbkit.retrieval.probing import look_up, segment_arrays
from kbkit.retrieval.queries import Queries
from kbkit.retrieval.ranking import Ranking
from kbkit.retrieval.scope import Scope
from kbkit.store.corpus import Corpus
from kbkit.store.shard import State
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
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._documents = sum(int(shard.counts[State.VISIBLE]) for shard in corpus.shards)

    @cached_property
    def _mean_length(self) -> float:
        total = sum(shard.visible_length for shard in self._corpus.shards)
        return total / self._documents if total else 1.0

    @cached_property
    def _segments(self) -> NDArray[np.int64]:
        shards = self._corpus.shards
        return address_table([segment_arrays(each) for shard in shards for each in shard.segments])

    def idf(self, terms: Sequence[str]) -> list[float]:
        values: list[float] = look_up(self._segments, keys_of(terms), self._documents)[0].tolist()
        return values

    def rank(
        self,
        queries: Sequence[str],
        k: int,
        scope: Scope,
        cutoffs: NDArray[np.int32],
        weighting: Weighting,
    ) -> Iterator[Ranking]:
        """Rankings come as their batches finish, so that the caller's work overlaps the search."""
        k = min(k, len(self._corpus))
        if not k or not queries:
            yield from (Ranking([], []) for _ in queries)
            return
        k1, b = weighting.k1, weighting.b
        constants = np.array(
            [weighting.title_weight, k1 * (1 - b), k1 * b / self._mean_length], "f4"
        )
        cores = usable_cores()
        size = min(_QUERIES_PER_BATCH, max(16, -(-len(queries) // cores)), max(1, (1 << 22) // k))

        def rank_batch(start: int) -> list[Ranking]:
            batch = slice(start, start + size)
            return self._rank(queries[batch], k, scope.table, cutoffs[batch], constants)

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
        analysed = Queries(queries)
        idf, spans = look_up(self._segments, analysed.keys, self._documents)
        batch = analysed.weighed(idf)
        heaps = search(self._segments, scopes, spans, batch, cutoffs, constants, own_scratch(), k)
        heaps.sort()
        best = heaps[:, ::-1]
        scores, positions = (best >> np.uint64(32)).astype(np.uint32), ~best.astype(np.uint32)
        return [
            Ranking(array("I", where[:count].tobytes()), array("f", score[:count].tobytes()))
            for where, score, count in zip(positions, scores, (best > 0).sum(axis=1), strict=True)
        ]
