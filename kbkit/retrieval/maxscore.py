"""Exact top-k BM25 with two passes over each segment.

The first pass adds up an upper bound of each document's score, in 16-bit integers and from the
postings' codes alone. As in MaxScore, it skips the terms too light to matter by themselves. The
second pass scores exactly the few documents whose bound reaches the k-th best score so far.

A query's terms come in a fixed order, heaviest first, and an exact score is always summed in that
order. So it is the same to the last bit whatever was pruned, and in every layout.

A result is one integer: the score's bits above the complement of the position. The larger integer
is the better hit, and of two equal scores the earlier document wins.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.addresses import array_at
from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array
from kbkit.store.postings import ESCAPE, FREQUENCIES, SEGMENT_ROWS
from kbkit.store.shard import Segment

MOST_TERMS = 10_000
"""Each term's bound is rounded up, and the sum must still fit in 16 bits."""

# The skipped terms together weigh less than this share of the k-th best score. MaxScore allows 1,
# but each step towards that leaves many more documents to score exactly.
_SKIPPED_SHARE = 0.25
_POSTINGS_PER_PROBE = 24  # A binary search costs as much as walking this many postings.
_SLACK = 1.001  # Covers rounding, so that a bound is never below the score that it bounds.
_LISTED = np.float32(1e-30)  # Marks a candidate's sum, and is lost in the first addition.


class Batch(NamedTuple):
    """Query `q` has the terms and weights from `offsets[q]` to `offsets[q + 1]`."""

    offsets: NDArray[np.int64]
    terms: NDArray[np.int64]
    weights: NDArray[np.float32]
    cutoffs: NDArray[np.int32]


@kernel
def _lower_bound(values: NDArray[np.integer], low: int, high: int, value: np.integer) -> int:
    """The first index in the range whose value is not below `value`, found without branching."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (values[np.uint64(low + half - 1)] < value)
        size -= half
    return low + (size == 1 and values[np.uint64(low)] < value)


def segment_arrays(segment: Segment) -> tuple[Array, ...]:
    """A segment's row of the address table that `look_up` and `search` take."""
    return *segment.postings, segment.hidden_frequencies


@kernel
def look_up(segments: NDArray[np.int64], keys: NDArray[np.uint64]) -> tuple[Array, Array]:
    """The visible documents that hold each key, and its range of postings in each segment."""
    frequencies = np.zeros(len(keys), np.int64)
    spans = np.zeros((len(segments), len(keys), 2), np.uint32)
    for number, segment in enumerate(segments):
        terms, starts = array_at(segment[0], np.uint64), array_at(segment[1], np.uint32)
        hidden = array_at(segment[7], np.uint32)
        masked = len(hidden) // 2
        for index, key in enumerate(keys):
            term = _lower_bound(terms, 0, len(terms), key)
            if term < len(terms) and terms[term] == key:
                end = min(starts[term + 1], segment[2, 1])  # In range even if damaged.
                spans[number, index, 0], spans[number, index, 1] = min(starts[term], end), end
                frequencies[index] += starts[term + 1] - starts[term]
                at = _lower_bound(hidden, 0, masked, np.uint32(term))
                if at < masked and hidden[at] == term:
                    frequencies[index] -= hidden[masked + at]
    return frequencies, spans


@kernel
def _replace_worst(heaps: NDArray[np.uint64], query: int, result: np.uint64) -> None:
    at, size = 0, heaps.shape[1]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and heaps[query, child + 1] < heaps[query, child]:
            child += 1
        if heaps[query, child] >= result:
            break
        heaps[query, at] = heaps[query, child]
        at = child
    heaps[query, at] = result


@kernel
def _add_bounds(
    rows: NDArray[np.uint16],
    codes: NDArray[np.uint8],
    steps: NDArray[np.uint16],
    needed: np.uint16,
    bounds: NDArray[np.uint16],
    candidates: NDArray[np.uint16],
    count: int,
) -> int:
    """Add one term's postings, and list each row whose bound thereby reaches `needed`."""
    for posting in range(len(rows)):
        row, step = rows[posting], steps[codes[posting]]
        bounds[row] = bound = np.uint16(bounds[row] + step)
        if bound >= needed and bound - step < needed:
            candidates[count] = row
            count += 1
    return count


@kernel
def _bound_of_best(bounds: NDArray[np.uint16], rows: NDArray[np.uint16], wanted: int) -> int:
    """A round bound that at least `wanted` rows reach. The first, of heavy terms, tell enough."""
    counts = np.zeros(256, np.int32)
    for row in rows[: 32 * wanted]:
        counts[bounds[row] >> 8] += 1
    level = 255
    while level and counts[level] < wanted:
        counts[level - 1] += counts[level]
        level -= 1
    return level << 8


@kernel
def _between(
    bounds: NDArray[np.uint16], rows: NDArray[np.uint16], least: int, most: int, found: Array
) -> int:
    """Copy to `found` the rows whose bound is in a range."""
    count = 0
    for row in rows:
        if np.uint64(np.int64(bounds[row]) - least) < np.uint64(most - least):
            found[count] = row
            count += 1
    return count


@kernel
def _bar(heaps: NDArray[np.uint64], query: int) -> float:
    """Just under the k-th best score so far, or zero while there are fewer than k."""
    return float(np.uint32(heaps[query, 0] >> np.uint64(32)).view(np.float32)) / _SLACK


@kernel
def search(
    segments: NDArray[np.int64],
    scopes: NDArray[np.int64],
    spans: NDArray[np.uint32],
    batch: Batch,
    constants: NDArray[np.float32],
    k: int,
) -> NDArray[np.uint64]:
    """A heap of results for each query. `scopes` has each segment's hidden rows and last days."""
    heaps = np.zeros((len(batch.cutoffs), k), np.uint64)
    bounds, sums = np.zeros(SEGMENT_ROWS, np.uint16), np.zeros(SEGMENT_ROWS, np.float32)
    lists = np.empty((2, SEGMENT_ROWS), np.uint16)
    position = 0
    for number, segment in enumerate(segments):
        _search_segment(
            segment, scopes[number], position, spans[number], batch, constants,
            bounds, sums, lists, heaps,
        )  # fmt: skip
        position += segment[5, 1]
    return heaps


@kernel
def _search_segment(
    segment: NDArray[np.int64],
    scope: NDArray[np.int64],
    first_position: int,
    spans: NDArray[np.uint32],
    batch: Batch,
    constants: NDArray[np.float32],
    bounds: NDArray[np.uint16],
    sums: NDArray[np.float32],
    lists: NDArray[np.uint16],
    heaps: NDArray[np.uint64],
) -> None:
    """Offer one segment's documents to each heap. `bounds` and `sums` are zero before and after."""
    rows, codes = array_at(segment[2], np.uint16), array_at(segment[3], np.uint8)
    escapes = array_at(segment[4], np.uint32).reshape((3, segment[4, 1] // 3))
    lengths, floors = array_at(segment[5], np.uint32), array_at(segment[6], np.uint32)
    hidden, last_days = array_at(scope[0], np.uint8), array_at(scope[1], np.int32)
    query_offsets, query_terms, weights, cutoffs = batch
    title_weight, norm_base, norm_slope = constants[0], constants[1], constants[2]
    listed, candidates = lists[0], lists[1]
    frequencies = np.empty(ESCAPE, np.float32)
    saturations, steps = np.ones(256, np.float32), np.empty(256, np.uint16)
    for kind in range(ESCAPE):
        frequencies[kind] = title_weight * np.float32(FREQUENCIES[kind, 0]) + FREQUENCIES[kind, 1]
        for bucket in range(8):
            norm = norm_base + norm_slope * floors[bucket]
            saturations[8 * kind + bucket] = frequencies[kind] / (frequencies[kind] + norm)

    def add_exactly(term: int, weight: np.float32, count: int) -> None:
        """Add a term's score to the sums of the first `count` candidates."""
        low, high = int(np.int64(spans[term, 0])), int(np.int64(spans[term, 1]))
        probing = count * _POSTINGS_PER_PROBE < high - low
        for step in range(count if probing else high - low):
            posting = low + step
            if probing:
                posting = _lower_bound(rows, low, high - 1, candidates[step])
                if rows[posting] != candidates[step]:
                    continue
            row = rows[np.uint64(posting)]
            if not sums[row]:
                continue
            if codes[posting] >> 3 < ESCAPE:
                frequency = frequencies[codes[posting] >> 3]
            else:
                at = _lower_bound(escapes[0], 0, escapes.shape[1] - 1, np.uint32(posting))
                frequency = title_weight * np.float32(escapes[1, at]) + np.float32(escapes[2, at])
            norm = norm_base + norm_slope * np.float32(lengths[row])
            sums[row] += weight * frequency / (frequency + norm)

    for query in range(len(heaps)):
        first, end = query_offsets[query], query_offsets[query + 1]
        bar = _bar(heaps, query)
        # A term adds less than its weight, so the weights bound whatever is not added up.
        split, skipped, total = end, 0.0, 0.0
        for index in range(end - 1, first - 1, -1):
            term = query_terms[index]
            total += weights[index] * (spans[term, 0] < spans[term, 1])
            if total < _SKIPPED_SHARE * bar:
                split, skipped = index, total
        if total <= bar:
            continue

        scale = (65_000 - MOST_TERMS) / total
        needed, reached = np.uint16(max(1.0, (bar - skipped) * scale)), 0
        for index in range(first, split):
            start, stop = spans[query_terms[index], 0], spans[query_terms[index], 1]
            if start < stop:
                factor = np.float32(weights[index] * scale)
                for code in range(len(steps)):
                    steps[code] = np.int32(factor * saturations[code]) + 1
                reached = _add_bounds(
                    rows[start:stop], codes[start:stop], steps, needed, bounds, listed, reached
                )

        # Of many candidates the likeliest go first, and raise the bar for the others.
        least, most = 1, 1 << 16
        if reached > 8 * heaps.shape[1]:
            least = _bound_of_best(bounds, listed[:reached], 2 * heaps.shape[1])
        while reached and least < most:
            count = 0
            for row in candidates[: _between(bounds, listed[:reached], least, most, candidates)]:
                if row >= len(lengths) or hidden[row]:
                    continue
                if not cutoffs[query] or (len(last_days) and last_days[row] < cutoffs[query]):
                    candidates[count], sums[row] = row, _LISTED
                    count += 1
            for index in range(first, end if count else first):
                add_exactly(query_terms[index], weights[index], count)
            for row in candidates[:count]:
                result = np.uint64(np.float32(sums[row]).view(np.uint32)) << np.uint64(32)
                result |= np.uint64(0xFFFFFFFF - first_position - row)
                sums[row] = 0
                if result > heaps[query, 0]:
                    _replace_worst(heaps, query, result)
            least, most = max(1, int((_bar(heaps, query) - skipped) * scale)), least
        for at in range(len(lengths)):
            bounds[at] = 0
