"""The inverted index of one segment: up to 65,536 documents, so that a posting takes three bytes.

A posting is a row within the segment and a code, `64 * title frequency + text frequency`. Larger
frequencies get the code `ESCAPE` and stand in a side table. Nothing here depends on statistics of
the whole knowledge base or on BM25's settings.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.text.lexicon import STOP, Tokens

SEGMENT_ROWS = 1 << 16
ESCAPE = 255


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


def invert(tokens: Tokens) -> Postings:
    """Index documents whose titles and texts alternate in `tokens`."""
    used = np.zeros(len(tokens.term_keys), bool)
    _mark(tokens.words, used)
    used &= tokens.term_keys != STOP
    terms, numbers = np.unique(tokens.term_keys[used], return_inverse=True)
    term_of_word = np.full(len(used), len(terms), np.uint32)
    term_of_word[used] = numbers
    starts, rows, codes, escapes, lengths = _invert(
        tokens.words, tokens.offsets, term_of_word, len(terms)
    )
    return Postings(terms, starts, rows, codes, escapes[escapes[:, 0].argsort()].T, lengths)


@kernel
def _mark(words: NDArray[np.uint32], used: NDArray[np.bool_]) -> None:
    for word in words:
        used[word] = True


@kernel
def _invert(
    words: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    term_of_word: NDArray[np.uint32],
    stop: int,
) -> tuple[
    NDArray[np.uint32],
    NDArray[np.uint16],
    NDArray[np.uint8],
    NDArray[np.uint32],
    NDArray[np.uint32],
]:
    """A counting sort of each document's distinct terms. Stop words all have the number `stop`."""
    documents = len(offsets) // 2
    frequency = np.zeros(stop + 1, np.uint64)  # Title's in the high half, text's in the low half.
    cursor = np.zeros(stop + 1, np.uint32)
    found = np.empty(len(words) + 1, np.uint32)
    found_codes = np.empty(len(words), np.uint8)
    found_ends = np.empty(documents, np.int64)
    escapes = np.empty((len(words) // 4 + 1, 3), np.uint32)
    lengths = np.empty(documents, np.uint32)
    count = np.uint64(0)
    escaped = 0
    for row in range(documents):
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
            term = found[index]
            title, text = frequency[term] >> np.uint64(32), frequency[term] & np.uint64(0xFFFFFFFF)
            frequency[term] = 0
            cursor[term] += 1
            length += title + text
            if title > 3 or text > 62:
                found_codes[index] = ESCAPE
                escapes[escaped, 1], escapes[escaped, 2] = title, text
                escaped += 1
            else:
                found_codes[index] = title * np.uint64(64) + text
        lengths[row], found_ends[row] = length, count

    starts = np.zeros(stop + 1, np.uint32)
    for term in range(stop):
        starts[term + 1] = starts[term] + cursor[term]
        cursor[term] = starts[term]
    rows, codes = np.empty(count, np.uint16), np.empty(count, np.uint8)
    begin = escaped = 0
    for row in range(documents):
        for index in range(np.uint64(begin), np.uint64(found_ends[row])):
            posting = cursor[found[index]]
            cursor[found[index]] += 1
            rows[posting], codes[posting] = row, found_codes[index]
            if found_codes[index] == ESCAPE:
                escapes[escaped, 0] = posting
                escaped += 1
        begin = found_ends[row]
    return starts, rows, codes, escapes[:escaped], lengths


def hidden_frequencies(postings: Postings, hidden: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Two rows: the terms that hidden documents hold, and how many of them hold each."""
    struck = np.flatnonzero(hidden.take(postings.rows)).astype(np.uint32)
    terms = postings.starts.searchsorted(struck, "right") - 1
    return np.array(np.unique(terms, return_counts=True), np.uint32)
