"""Exact top-k BM25 over one segment, with MaxScore's pruning.

A query's terms come in a fixed order, heaviest first, and a document's score is always summed in
that order. So it is the same to the last bit whatever was pruned, and in every layout.

A result is one integer: the score's bits above the complement of the position. The larger integer
is the better hit, and of two equal scores the earlier document wins.
"""

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.store.postings import ESCAPE

# Light terms are only probed while together they weigh less than this share of the k-th best score.
# MaxScore allows 1, but then nearly every document is probed, and a probe costs twenty additions.
_PROBED_SHARE = 0.6
_SLACK = 1.0001  # Covers rounding, so that a bound is never below the score that it bounds.


@kernel
def _lower_bound(values: NDArray[np.integer], low: int, high: int, value: np.integer) -> int:
    """The first index in the range whose value is not below `value`, found without branching."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (values[np.uint64(low + half - 1)] < value)
        size -= half
    return low + (size == 1 and values[np.uint64(low)] < value)


@kernel
def look_up(
    keys: NDArray[np.uint64],
    terms: NDArray[np.uint64],
    starts: NDArray[np.uint32],
    rows: NDArray[np.uint16],
    hidden: NDArray[np.uint32],
    frequencies: NDArray[np.int64],
) -> NDArray[np.uint32]:
    """The range of postings of each key. Adds the visible documents among them to `frequencies`."""
    spans = np.zeros((len(keys), 2), np.uint32)
    for index, key in enumerate(keys):
        term = _lower_bound(terms, 0, len(terms), key)
        if term < len(terms) and terms[term] == key:
            spans[index, 1] = min(starts[term + 1], len(rows))  # In range even if damaged.
            spans[index, 0] = min(starts[term], spans[index, 1])
            frequencies[index] += starts[term + 1] - starts[term]
            at = _lower_bound(hidden[0], 0, hidden.shape[1], np.uint32(term))
            if at < hidden.shape[1] and hidden[0, at] == term:
                frequencies[index] -= hidden[1, at]
    return spans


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
def search_segment(
    rows: NDArray[np.uint16],
    codes: NDArray[np.uint8],
    escapes: NDArray[np.uint32],
    lengths: NDArray[np.uint32],
    hidden: NDArray[np.uint8],
    last_days: NDArray[np.int32],
    first_position: int,
    spans: NDArray[np.uint32],
    query_offsets: NDArray[np.int64],
    query_terms: NDArray[np.int64],
    weights: NDArray[np.float32],
    cutoffs: NDArray[np.int32],
    constants: NDArray[np.float32],
    sums: NDArray[np.float32],
    candidates: NDArray[np.uint16],
    heaps: NDArray[np.uint64],
) -> None:
    """Offer the segment's documents to each query's heap. `sums` is all zero before and after.

    `constants` is the frequency of each code, then the title's weight and the two terms of
    BM25's length norm.
    """
    title_weight, norm_base, norm_slope = constants[256], constants[257], constants[258]
    last_row = np.uint16(len(lengths) - 1)

    def contribution(posting: np.uint64, row: np.uint16, weight: np.float32) -> np.float32:
        frequency = constants[codes[posting]]
        if codes[posting] == ESCAPE:
            low, high = 0, escapes.shape[1] - 1
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if escapes[0, middle] < posting else (low, middle)
            frequency = title_weight * np.float32(escapes[1, low]) + np.float32(escapes[2, low])
        norm = norm_base + norm_slope * np.float32(lengths[min(row, last_row)])
        return np.float32(weight * frequency / (frequency + norm))

    for query in range(len(heaps)):
        first, end = query_offsets[query], query_offsets[query + 1]
        bar = float(np.uint32(heaps[query, 0] >> np.uint64(32)).view(np.float32)) / _SLACK
        # A term adds less than its weight, so `rest` bounds all that the probed terms can add.
        split, rest = end, 0.0
        while split > first:
            term = query_terms[split - 1]
            weight = weights[split - 1] * (spans[term, 0] < spans[term, 1])
            if rest + weight >= _PROBED_SHARE * bar and weight:
                break
            split, rest = split - 1, rest + weight

        needed = np.float32(max(bar - rest, 1e-30))
        count, added = np.uint64(0), 0
        for index in range(first, split):
            term, weight = query_terms[index], weights[index]
            added += spans[term, 1] - spans[term, 0]
            for posting in range(np.uint64(spans[term, 0]), np.uint64(spans[term, 1])):
                row = rows[posting]
                before = sums[row]
                sums[row] = after = before + contribution(posting, row, weight)
                candidates[count] = row
                count += np.uint64((before < needed) & (after >= needed))

        for index in range(split, end):
            term, weight = query_terms[index], weights[index]
            low, high = np.int64(spans[term, 0]), np.int64(spans[term, 1])
            if low == high:
                continue
            rest -= weight
            kept = np.uint64(0)
            for candidate in range(count):
                row = candidates[candidate]
                at = _lower_bound(rows, low, high, row)
                if at < high and rows[at] == row:
                    sums[row] += contribution(np.uint64(at), row, weight)
                candidates[kept] = row
                kept += np.uint64(sums[row] + rest >= bar)
            count = kept

        for candidate in range(count):
            row = min(candidates[candidate], last_row)
            result = np.uint64(np.float32(sums[row]).view(np.uint32)) << np.uint64(32)
            result |= np.uint64(0xFFFFFFFF - first_position - row)
            if result <= heaps[query, 0] or hidden[row]:
                continue
            if not cutoffs[query] or (len(last_days) and last_days[row] < cutoffs[query]):
                _replace_worst(heaps, query, result)

        if 8 * added > len(lengths):
            sums[: len(lengths)] = 0
        else:
            for index in range(first, split):
                term = query_terms[index]
                for posting in range(np.uint64(spans[term, 0]), np.uint64(spans[term, 1])):
                    sums[rows[posting]] = 0
