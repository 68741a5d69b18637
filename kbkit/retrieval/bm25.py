"""BM25 over any number of shards, with their statistics pooled."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import InputError, OptionError
from kbkit.execution.pool import usable_cores
from kbkit.retrieval.maxscore import MOST_TERMS, look_up, scratch, search_segment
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

    def idf(self, terms: Sequence[str]) -> list[float]:
        return self._look_up(terms)[0]

    def _look_up(self, terms: Sequence[str]) -> tuple[list[float], list[NDArray[np.uint32]]]:
        """Each term's inverse document frequency, and where its postings are in each segment."""
        keys = keys_of(terms)
        frequencies = np.zeros(len(keys), np.int64)
        spans = [
            look_up(keys, *each.postings[:3], each.hidden_frequencies, frequencies)
            for shard in self._shelf.shards
            for each in shard.segments
        ]
        total = self._documents
        return [math.log1p((total - n + 0.5) / (n + 0.5)) for n in frequencies.tolist()], spans

    def rank(
        self, queries: Sequence[str], k: int, scope: Scope, weighting: Weighting
    ) -> list[Ranking]:
        k = min(k, self._documents)
        if not k or not queries:
            return [Ranking([], []) for _ in queries]
        k1, b = weighting.k1, weighting.b
        constants = np.array(
            [weighting.title_weight, k1 * (1 - b), k1 * b / self._mean_length], "f4"
        )
        cores = usable_cores()
        size = min(_QUERIES_PER_BATCH, max(16, -(-len(queries) // cores)), max(1, (1 << 22) // k))

        def rank_batch(start: int) -> list[Ranking]:
            batch = slice(start, start + size)
            return self._rank(queries[batch], k, scope.hidden, scope.cutoffs[batch], constants)

        if len(queries) <= size:
            return rank_batch(0)
        with ThreadPoolExecutor(cores) as threads:
            batches = threads.map(rank_batch, range(0, len(queries), size))
            return [ranking for batch in batches for ranking in batch]

    def _rank(
        self,
        queries: Sequence[str],
        k: int,
        hidden: list[NDArray[np.uint8]],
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
        plan = np.cumsum([0, *sizes], dtype=np.int64), terms[order], weights[order], cutoffs

        space = scratch()
        heaps = np.zeros((len(queries), k), np.uint64)
        segment_spans = iter(spans)
        for (shard, span), out_of_scope in zip(self._shelf, hidden, strict=True):
            last_days = shard.arrays["days"][1]
            for each in shard.segments:
                search_segment(
                    *each.postings[2:], out_of_scope[each.rows], last_days[each.rows],
                    span.start + each.rows.start, next(segment_spans), *plan, constants, *space,
                    heaps,
                )  # fmt: skip

        best = np.sort(heaps, axis=1)[:, ::-1]
        scores = (best >> np.uint64(32)).astype(np.uint32).view(np.float32).tolist()
        positions = (~best.astype(np.uint32)).tolist()
        found = np.count_nonzero(best, axis=1).tolist()
        return [
            Ranking(where[:count], score[:count])
            for where, score, count in zip(positions, scores, found, strict=True)
        ]
