"""Exact top-k BM25, a segment at a time.

For each query, an upper bound of every document's score is added up in 16-bit integers, from the
postings' codes alone. As in MaxScore, terms too light to matter by themselves are added only for
documents that can still reach the bar, the k-th best score so far. Those left are scored exactly.

A query's terms come in a fixed order, heaviest first, and an exact score is always summed in that
order. So it is the same to the last bit whatever was pruned, and in every layout.

A result is one integer: the score's bits above the complement of the position. The larger integer
is the better hit, and of two equal scores the earlier document wins.
"""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.addresses import array_at
from kbkit.execution.kernels import LANES, at_least, kernel, prefetch, trailing_zeros
from kbkit.retrieval.probing import CODES, ESCAPES, FLOORS, LENGTHS, ROWS, bisect, locate
from kbkit.retrieval.queries import MOST_TERMS, Batch
from kbkit.retrieval.scope import NO_CUTOFF
from kbkit.store.postings import ESCAPE, FREQUENCIES, SEGMENT_ROWS

# The light terms together weigh less than this share of the bar. MaxScore allows 1, but each step
# towards that leaves many more candidates to look up.
_LIGHT_SHARE = 0.35
_SLACK = 1.001  # Covers rounding, so that a bound is never below the score that it bounds.
_NO_BOUND = 1 << 16

_local = threading.local()

type Shorts = NDArray[np.uint16]


class Scratch(NamedTuple):
    """Each has room for a segment's rows. `bounds` and `slots` are all zero between queries."""

    bounds: Shorts
    slots: Shorts
    candidates: Shorts
    places: NDArray[np.uint32]
    sums: NDArray[np.float32]
    norms: NDArray[np.float32]


def own_scratch() -> Scratch:
    """This thread's. Fresh memory for each query would cost more than searching a small KB."""
    if not hasattr(_local, "scratch"):
        kinds = "u2", "u2", "u2", "u4", "f4", "f4"
        _local.scratch = Scratch._make(np.zeros(SEGMENT_ROWS, kind) for kind in kinds)
    scratch: Scratch = _local.scratch
    return scratch


@kernel
def _replace_worst(heaps: NDArray[np.uint64], query: int, result: np.uint64) -> None:
    at, last = 0, heaps.shape[1] - 1
    while 2 * at < last:
        left = np.uint64(2 * at + 1)
        right = min(left + np.uint64(1), np.uint64(last))
        worse = min(heaps[query, left], heaps[query, right])
        if worse >= result:
            break
        heaps[query, np.uint64(at)] = worse
        at = 2 * at + 1 + (heaps[query, right] < heaps[query, left])
    heaps[query, at] = result


@kernel
def _bar(heaps: NDArray[np.uint64], query: int) -> float:
    """Just under the k-th best score so far, or zero while there are fewer than k."""
    return float(np.uint32(heaps[query, 0] >> np.uint64(32)).view(np.float32)) / _SLACK


@kernel
def _between(bounds: Shorts, least: int, beyond: int, found: Shorts) -> int:
    """List the rows whose bound is in a range. Stop soon after `found` is `LANES` short of full."""
    count = 0
    for start in range(0, len(bounds), LANES):
        chosen = at_least(bounds, start, least)
        if chosen:
            if beyond < _NO_BOUND:
                chosen &= ~at_least(bounds, start, beyond)
            while chosen:
                found[np.uint64(count)] = start + trailing_zeros(chosen)
                count += 1
                chosen &= chosen - np.uint64(1)
            if count > len(found) - LANES:
                break
    return count


@kernel
def _bound_of_best(bounds: Shorts, wanted: int, scratch: Shorts) -> int:
    """Nearly the highest bound that `wanted` rows reach."""
    least, beyond = 1, _NO_BOUND
    while beyond - least > 1 + (beyond >> 4):
        middle = (least + beyond) >> 1
        if _between(bounds, middle, _NO_BOUND, scratch[: wanted + LANES]) >= wanted:
            least = middle
        else:
            beyond = middle
    return least


@kernel
def search(
    segments: NDArray[np.int64],
    scopes: NDArray[np.int64],
    spans: NDArray[np.uint32],
    batch: Batch,
    cutoffs: NDArray[np.int32],
    constants: NDArray[np.float32],
    scratch: Scratch,
    k: int,
) -> NDArray[np.uint64]:
    """A heap of results for each query. `scopes` is the table of a `Scope`."""
    heaps = np.zeros((len(cutoffs), k), np.uint64)
    position = 0
    for number, segment in enumerate(segments):
        _search_segment(
            segment, scopes[number], position, spans[number], batch, cutoffs, constants, scratch,
            heaps,
        )  # fmt: skip
        position += segment[LENGTHS, 1]
    return heaps


@kernel
def _search_segment(
    segment: NDArray[np.int64],
    scope: NDArray[np.int64],
    first_position: int,
    spans: NDArray[np.uint32],
    batch: Batch,
    cutoffs: NDArray[np.int32],
    constants: NDArray[np.float32],
    scratch: Scratch,
    heaps: NDArray[np.uint64],
) -> None:
    """Offer one segment's documents to each query's heap."""
    rows, codes = array_at(segment[ROWS], np.uint16), array_at(segment[CODES], np.uint8)
    escapes, escaped = array_at(segment[ESCAPES], np.uint32), segment[ESCAPES, 1] // 3
    lengths, floors = array_at(segment[LENGTHS], np.uint32), array_at(segment[FLOORS], np.uint32)
    hidden, days = array_at(scope[0], np.uint8), array_at(scope[1], np.int32)
    limits = array_at(scope[2], np.uint32)
    offsets, terms, weights = batch
    title_weight, norm_base, norm_slope = constants[0], constants[1], constants[2]
    bounds, slots, candidates, places, sums, norms = scratch
    used = bounds[: (len(lengths) + LANES - 1) // LANES * LANES]
    frequencies, escape = np.ones(ESCAPE + 1, np.float32), np.empty(1, np.uint32)
    saturations, steps = np.ones(256, np.float32), np.empty(256, np.uint16)
    for kind in range(ESCAPE):
        frequencies[kind] = title_weight * np.float32(FREQUENCIES[kind, 0]) + FREQUENCIES[kind, 1]
        for bucket in range(8):
            norm = norm_base + norm_slope * floors[bucket]
            saturations[8 * kind + bucket] = frequencies[kind] / (frequencies[kind] + norm)

    def span(index: int) -> tuple[int, int]:
        return int(np.int64(spans[terms[index], 0])), int(np.int64(spans[terms[index], 1]))

    def set_steps(factor: float) -> None:
        for code in range(256):
            steps[code] = np.int32(np.float32(factor) * saturations[code]) + 1

    def add_bounds(start: int, stop: int) -> None:
        for posting in range(np.uint64(start), np.uint64(stop)):
            bounds[rows[posting]] += steps[codes[posting]]

    def narrowed(start: int, stop: int, needed: int, count: int) -> int:
        """Add a light term to the candidates' bounds, and keep those that reach `needed`."""
        locate(rows, start, stop, candidates[:count], places, slots)
        kept = 0
        for at in range(count):
            row, posting = candidates[at], places[at]
            bounds[row] += steps[codes[posting]] * (rows[posting] == row)
            candidates[np.uint64(kept)] = row
            kept += bounds[row] >= needed
        return kept

    def in_scope(cutoff: int, count: int) -> int:
        kept = 0
        for at in range(count):
            row = candidates[at]
            if row >= len(lengths) or hidden[row]:
                continue
            if len(limits) and limits[row] < (cutoff or NO_CUTOFF):
                continue
            if not cutoff or (len(days) and days[row] < cutoff):
                candidates[kept], sums[kept] = row, 0
                norms[kept] = norm_base + norm_slope * np.float32(lengths[row])
                kept += 1
        return kept

    def add_exactly(start: int, stop: int, weight: np.float32, count: int) -> None:
        locate(rows, start, stop, candidates[:count], places, slots)
        for at in range(count):
            posting = places[at]
            frequency = frequencies[codes[posting] >> 3]
            if codes[posting] >> 3 == ESCAPE and escaped:
                bisect(escapes, 0, escaped, places[at : at + 1], escape)
                frequency = title_weight * np.float32(escapes[escaped + escape[0]])
                frequency += np.float32(escapes[2 * escaped + escape[0]])
            holds = np.float32(rows[posting] == candidates[at])
            sums[at] += holds * (weight * frequency / (frequency + norms[at]))

    for query in range(len(heaps)):
        first, end, bar = offsets[query], offsets[query + 1], _bar(heaps, query)
        # A term adds less than its weight, so the weights bound whatever is not added up.
        first_light, light, total = end, 0.0, 0.0
        for index in range(end - 1, first - 1, -1):
            start, stop = span(index)
            prefetch(rows, start)
            prefetch(codes, start)
            total += weights[index] * (start < stop)
            if total < _LIGHT_SHARE * bar:
                first_light, light = index, total
        if total <= bar:
            continue

        scale = (65_000 - MOST_TERMS) / total
        for index in range(first, first_light):
            start, stop = span(index)
            if start < stop:
                set_steps(weights[index] * scale)
                add_bounds(start, stop)

        least, beyond = max(1, int((bar - light) * scale)), _NO_BOUND
        if not bar:  # The likeliest go first, and set a bar for the others.
            least = _bound_of_best(used, heaps.shape[1] * 5 // 4, candidates)
        while least < beyond:
            count, unadded = _between(used, least, beyond, candidates), light
            for index in range(first_light, end):
                start, stop = span(index)
                if start < stop and count:
                    set_steps(weights[index] * scale)
                    unadded -= weights[index]
                    count = narrowed(start, stop, int((bar - unadded) * scale), count)
            count = in_scope(cutoffs[query], count)
            for index in range(first, end):
                start, stop = span(index)
                if start < stop and count:
                    add_exactly(start, stop, weights[index], count)
            for at in range(count):
                result = np.uint64(np.float32(sums[at]).view(np.uint32)) << np.uint64(32)
                result |= np.uint64(0xFFFFFFFF - first_position - candidates[at])
                if result > heaps[query, 0]:
                    _replace_worst(heaps, query, result)
            least, beyond = max(1, int((_bar(heaps, query) - light) * scale)), least
        for row in range(len(used)):
            used[row] = 0
