"""The inverted index of one segment: up to 65,536 documents, so that a posting takes three bytes.

A posting is a row within the segment and a code, `8 * class + length bucket`. The class gives the
term's frequency in title and text; rare pairs get the class `ESCAPE` and stand in a side table. The
bucket lets a search bound the score from the code alone. Nothing here depends on statistics of the
whole knowledge base or on BM25's settings.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array
from kbkit.text.lexicon import STOP, Tokens

SEGMENT_ROWS = 1 << 16
FREQUENCIES = np.array(
    [(title, text) for title, most in enumerate((15, 10, 4)) for text in range(most + 1)][1:]
)
"""The title and text frequency that each class stands for."""
ESCAPE = len(FREQUENCIES)

_CLASSES = np.full((4, 17), ESCAPE, np.uint8)
_CLASSES[*FREQUENCIES.T] = np.arange(ESCAPE)
_FLOORS = np.array([0, 0.45, 0.75, 0.95, 1.1, 1.35, 1.9, 3.2])  # In mean lengths.


class Postings(NamedTuple):
    terms: NDArray[np.uint64]
    """Term keys, ascending."""
    starts: NDArray[np.uint32]
    """Term `t` has the postings from `starts[t]` to `starts[t + 1]`."""
    rows: NDArray[np.uint16]
    codes: NDArray[np.uint8]
    escapes: NDArray[np.uint32]
    """Three rows: the posting's number, ascending, its title frequency and its text frequency."""
    lengths: NDArray[np.uint32]
    """Terms in each document, title included."""
    floors: NDArray[np.uint32]
    """The least length in each bucket."""


def invert(tokens: Tokens) -> Postings:
    """Index documents whose titles and texts alternate in `tokens`."""
    used = np.zeros(len(tokens.term_keys), bool)
    _mark(tokens.words, used)
    used &= tokens.term_keys != STOP
    terms, numbers = np.unique(tokens.term_keys[used], return_inverse=True)
    term_of_word = np.full(len(used), len(terms), np.uint32)
    term_of_word[used] = numbers
    found, classes, ends, large, lengths = _count(
        tokens.words, tokens.offsets, term_of_word, len(terms)
    )
    floors = (_FLOORS * lengths.mean()).astype(np.uint32)
    buckets = (floors.searchsorted(lengths, "right") - 1).astype(np.uint8)
    starts, rows, codes, escaped = _sort_by_term(found, classes, ends, buckets, len(terms))
    escapes = np.column_stack([escaped, large])[escaped.argsort()].T
    return Postings(terms, starts, rows, codes, escapes, lengths, floors)


@kernel
def _mark(words: NDArray[np.uint32], used: NDArray[np.bool_]) -> None:
    for word in words:
        used[word] = True


@kernel
def _count(words: Array, offsets: Array, term_of_word: Array, stop: int) -> tuple[Array, ...]:
    """Each document's distinct terms and their classes. Stop words all have the number `stop`."""
    frequency = np.zeros(stop + 1, np.uint64)  # Title's in the high half, text's in the low half.
    found, classes = np.empty(len(words) + 1, np.uint32), np.empty(len(words), np.uint8)
    ends, lengths = np.empty(len(offsets) // 2, np.int64), np.empty(len(offsets) // 2, np.uint32)
    large = np.empty((len(words) // 3 + 1, 2), np.uint32)
    count, escaped = np.uint64(0), 0
    for row in range(len(lengths)):
        first = count
        frequency[stop] = 1  # Never zero, so never listed as a new term.
        for field in range(2):
            step = np.uint64(1 if field else 1 << 32)
            for word in words[offsets[2 * row + field] : offsets[2 * row + field + 1]]:
                term = term_of_word[word]
                found[count] = term
                count += np.uint64(frequency[term] == 0)
                frequency[term] += step
        length = np.uint64(0)
        for index in range(first, count):
            both = frequency[found[index]]
            frequency[found[index]] = 0
            title, text = both >> np.uint64(32), both & np.uint64(0xFFFFFFFF)
            length += title + text
            classes[index] = _CLASSES[min(title, np.uint64(3)), min(text, np.uint64(16))]
            if classes[index] == ESCAPE:
                large[escaped, 0], large[escaped, 1] = title, text
                escaped += 1
        lengths[row], ends[row] = length, count
    return found[:count], classes[:count], ends, large[:escaped], lengths


@kernel
def _sort_by_term(
    found: Array, classes: Array, ends: Array, buckets: Array, terms: int
) -> tuple[Array, ...]:
    """A counting sort. Also gives the place that each escaped posting went to."""
    starts = np.zeros(terms + 1, np.uint32)
    for term in found:
        starts[term + 1] += 1
    for term in range(terms):
        starts[term + 1] += starts[term]
    cursor = starts.copy()
    rows, codes = np.empty(len(found), np.uint16), np.empty(len(found), np.uint8)
    places = np.empty(len(found), np.uint32)
    escaped = 0
    for row in range(len(ends)):
        for index in range(np.uint64(ends[row - 1] if row else 0), np.uint64(ends[row])):
            posting = cursor[found[index]]
            cursor[found[index]] += 1
            rows[posting], codes[posting] = row, 8 * classes[index] + buckets[row]
            if classes[index] == ESCAPE:
                places[escaped] = posting
                escaped += 1
    return starts, rows, codes, places[:escaped]


def hidden_frequencies(postings: Postings, hidden: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Two rows: the terms that hidden documents hold, and how many of them hold each."""
    struck = np.flatnonzero(hidden.take(postings.rows)).astype(np.uint32)
    terms = postings.starts.searchsorted(struck, "right") - 1
    return np.array(np.unique(terms, return_counts=True), np.uint32)
