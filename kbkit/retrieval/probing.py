"""Finding terms in a segment, and chosen documents in a term's postings."""

import math

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.addresses import array_at
from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array
from kbkit.store.postings import SEGMENT_ROWS
from kbkit.store.shard import Segment

TERMS, STARTS, ROWS, CODES, ESCAPES, LENGTHS, FLOORS, HIDDEN_FREQUENCIES = range(8)

_POSTINGS_PER_PROBE = 10  # A binary search costs as much as walking this many postings.


def segment_arrays(segment: Segment) -> tuple[Array, ...]:
    """A segment's row of an address table, in the order of the names above."""
    return *segment.postings, segment.hidden_frequencies


@kernel
def bisect(values: Array, start: int, stop: int, wanted: Array, places: NDArray[np.uint32]) -> None:
    """Give each wanted value its place in an ascending range, or some place there if it has none.

    The searches go in step and never branch, so that their waits for memory overlap.
    """
    for at in range(len(wanted)):
        places[at] = start
    size = np.uint32(stop - start)
    while size > 1:
        half = np.uint32(size >> 1)
        for at in range(len(wanted)):
            places[at] += half * np.uint32(values[np.uint32(places[at] + half)] <= wanted[at])
        size = np.uint32(size - half)


@kernel
def locate(
    rows: NDArray[np.uint16],
    start: int,
    stop: int,
    wanted: NDArray[np.uint16],
    places: NDArray[np.uint32],
    slots: NDArray[np.uint16],
) -> None:
    """As `bisect`, but walks the postings where that is cheaper. `slots` is left all zero."""
    if len(wanted) * _POSTINGS_PER_PROBE < stop - start or len(wanted) == SEGMENT_ROWS:
        bisect(rows, start, stop, wanted, places)
        return
    last = len(wanted)  # Slots count down from here, so that an unwanted row writes past them.
    for at in range(last):
        places[at], slots[wanted[at]] = start, last - at
    for posting in range(np.uint64(start), np.uint64(stop)):
        places[np.uint64(last - slots[rows[posting]])] = posting
    for row in wanted:
        slots[row] = 0


@kernel
def look_up(
    segments: NDArray[np.int64], keys: NDArray[np.uint64], documents: int
) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    """Each key's IDF among the visible documents, and its range of postings in each segment."""
    frequencies = np.zeros(len(keys))
    spans = np.zeros((len(segments), len(keys), 2), np.uint32)
    numbers, places = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    for number, segment in enumerate(segments):
        terms, starts = array_at(segment[TERMS], np.uint64), array_at(segment[STARTS], np.uint32)
        hidden = array_at(segment[HIDDEN_FREQUENCIES], np.uint32)
        masked = len(hidden) // 2
        bisect(terms, 0, len(terms), keys, numbers)
        bisect(hidden, 0, masked, numbers, places)
        for index in range(len(keys) if len(terms) else 0):
            term = numbers[index]
            if terms[term] == keys[index]:
                end = min(starts[term + 1], segment[ROWS, 1])  # In range even if damaged.
                spans[number, index, 0], spans[number, index, 1] = min(starts[term], end), end
                frequencies[index] += starts[term + 1] - starts[term]
                if masked and hidden[places[index]] == term:
                    frequencies[index] -= hidden[masked + places[index]]
    for index, holders in enumerate(frequencies):
        frequencies[index] = math.log1p((documents - holders + 0.5) / (holders + 0.5))
    return frequencies, spans
