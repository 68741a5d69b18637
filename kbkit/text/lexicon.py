"""The analyzer at indexing speed: a kernel interns runs, and each new run is analysed once."""

import itertools
import threading
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.text import analyzer
from kbkit.text.keys import keys_of

STOP = np.uint64(0)
"""The term key of a stop word."""

_MOST_WORDS = 1 << 21  # A lexicon that has seen this many starts afresh, which bounds its memory.
_IN_RUN, _DIGIT, _POINT = 1, 2, 4
_CLASSES = np.array(
    [
        _IN_RUN * (character > "\x7f" or character.isalnum() or character == "'")
        + _DIGIT * ("0" <= character <= "9")
        + _POINT * (character in ".,")
        for character in map(chr, range(256))
    ],
    np.uint8,
)


@dataclass(frozen=True, slots=True)
class Tokens:
    """Texts as word numbers: text `i` is `words[offsets[i] : offsets[i + 1]]`."""

    words: NDArray[np.uint32]
    offsets: NDArray[np.int64]
    word_keys: NDArray[np.uint64]
    term_keys: NDArray[np.uint64]
    utf8: bytes
    spans: NDArray[np.int64]
    """Where each text starts and ends in `utf8`."""


class Lexicon:
    """Every run seen so far. Run `r` stands for the words from `_firsts[r]` to `_firsts[r + 1]`."""

    def __init__(self) -> None:
        self._table = np.zeros((1 << 12, 2), np.uint64)
        self._firsts = np.zeros(1, np.uint32)
        self._word_keys = np.zeros(0, np.uint64)
        self._term_keys = np.zeros(0, np.uint64)

    def __len__(self) -> int:
        return max(len(self._firsts), len(self._word_keys))

    def tokenise(self, utf8: bytes, spans: NDArray[np.int64]) -> Tokens:
        """Tokenise the texts that start and end at each row of `spans`."""
        data = np.frombuffer(utf8.ljust(8), np.uint8)
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # One from every byte on.
        runs = np.empty(len(data) // 2 + len(spans), np.uint32)
        offsets = np.zeros(len(spans) + 1, np.int64)
        unseen = np.empty(len(data) + len(spans), np.uint8)
        text = position = count = 0
        while text < len(spans):
            text, position, count, written = _intern(
                data, eights, spans, text, position, count, self._table, len(self._firsts) - 1,
                runs, offsets, unseen,
            )  # fmt: skip
            self._learn(unseen[:written].tobytes().decode().split(" ")[:-1])
            if text < len(spans):
                self._table = _doubled(self._table)
        words = _expand(runs[:count], offsets, self._firsts)
        return Tokens(words, offsets, self._word_keys, self._term_keys, utf8, spans)

    def _learn(self, runs: list[str]) -> None:
        expansions = list(map(analyzer.words_of_run, runs))
        numbers: dict[str, int] = defaultdict(
            itertools.count().__next__
        )  # Unspaced text repeats its words.
        places = np.fromiter(
            map(numbers.__getitem__, itertools.chain.from_iterable(expansions)), np.uint32
        )
        words = list(numbers)
        term_keys = keys_of(analyzer.stems(words))
        term_keys[np.fromiter(map(analyzer.STOP_WORDS.__contains__, words), bool)] = STOP
        ends = np.fromiter(map(len, expansions), np.uint32).cumsum(dtype=np.uint32)
        self._firsts = np.concatenate([self._firsts, self._firsts[-1] + ends])
        self._word_keys = np.concatenate([self._word_keys, keys_of(words)[places]])
        self._term_keys = np.concatenate([self._term_keys, term_keys[places]])


_local = threading.local()


def tokenise(utf8: bytes, spans: NDArray[np.int64]) -> Tokens:
    """Tokenise with this thread's lexicon, so that a worker stems a word once for many shards."""
    # Taken out while in use, so that an interrupted lexicon is never used again.
    lexicon: Lexicon | None = vars(_local).pop("lexicon", None)
    if lexicon is None:
        lexicon = Lexicon()
    tokens = lexicon.tokenise(utf8, spans)
    if len(lexicon) < _MOST_WORDS:
        _local.lexicon = lexicon
    return tokens


def tokenise_texts(texts: list[str]) -> Tokens:
    encoded = [text.encode() for text in texts]
    bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return tokenise(b"".join(encoded), np.column_stack([bounds[:-1], bounds[1:]]))


@kernel
def _slot(table: NDArray[np.uint64], key: np.uint64) -> np.uint64:
    """Where `key` is in an open-addressed table, or the free slot where it belongs."""
    last = np.uint64(len(table) - 1)
    slot = (key >> np.uint64(32)) & last
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + np.uint64(1)) & last
    return slot


@kernel
def _doubled(table: NDArray[np.uint64]) -> NDArray[np.uint64]:
    larger = np.zeros((2 * len(table), 2), np.uint64)
    for row in range(len(table)):
        if table[row, 0]:
            slot = _slot(larger, table[row, 0])
            larger[slot, 0], larger[slot, 1] = table[row, 0], table[row, 1]
    return larger


@kernel
def _edges(data: NDArray[np.uint8], start: int, end: int, edges: NDArray[np.int64]) -> int:
    """Where runs start and end, in turn. Free of branches, as word lengths cannot be predicted."""
    count = inside = before = np.uint64(0)
    here = np.uint64(_CLASSES[data[min(start, len(data) - 1)]])
    for at in range(np.uint64(start), np.uint64(end)):
        after = np.uint64(_CLASSES[data[at + np.uint64(1)]] if at + np.uint64(1) < end else 0)
        between_digits = (here >> np.uint64(2)) & ((before & after) >> np.uint64(1))
        now = (here | between_digits) & np.uint64(1)
        edges[count] = at
        count += now ^ inside
        inside, before, here = now, here, after
    edges[count] = end
    return int(np.int64(count + inside))


@kernel
def _intern(
    data: NDArray[np.uint8],
    eights: NDArray[np.uint64],
    spans: NDArray[np.int64],
    first_text: int,
    resume: int,
    count: int,
    table: NDArray[np.uint64],
    known: int,
    runs: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    unseen: NDArray[np.uint8],
) -> tuple[int, int, int, int]:
    """Number each run, and copy new ones to `unseen`. Stop early when the table is half full."""
    edges = np.empty((spans[:, 1] - spans[:, 0]).max() + 2, np.int64)
    written = 0

    def absorb(key: np.uint64, at: int, end: int) -> np.uint64:
        """Hash in up to eight bytes, ASCII letters as lower case."""
        safe = min(at, len(eights) - 1)
        chunk = eights[np.uint64(safe)] >> np.uint64(8 * (at - safe) & 63)
        chunk |= (~chunk & np.uint64(0x8080808080808080)) >> np.uint64(2)
        half = np.uint64(4 * max(0, min(end - at, 8)))
        chunk &= ~(~np.uint64(0) << half << half)
        key = (key ^ chunk) * np.uint64(0xD6E8FEB86659FD93)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return np.uint64(key ^ (key >> np.uint64(29)))

    for text in range(first_text, len(spans)):
        found = _edges(data, max(spans[text, 0], resume), spans[text, 1], edges)
        resume = 0
        for edge in range(0, found, 2):
            start, end = edges[edge], edges[edge + 1]
            key = absorb(absorb(np.uint64(0), start, end), start + 8, end)
            for at in range(start + 16, end, 8):
                key = absorb(key, at, end)
            key |= np.uint64(1)
            slot = _slot(table, key)
            if not table[slot, 0]:
                if 2 * known >= len(table):
                    return text, start, count, written
                table[slot, 0], table[slot, 1] = key, known
                known += 1
                for at in range(start, end):
                    unseen[written + at - start] = data[at]
                written += end - start + 1
                unseen[written - 1] = 32
            runs[np.uint64(count)] = table[slot, 1]
            count += 1
        offsets[text + 1] = count
    return len(spans), 0, count, written


@kernel
def _expand(
    runs: NDArray[np.uint32], offsets: NDArray[np.int64], firsts: NDArray[np.uint32]
) -> NDArray[np.uint32]:
    """Replace each run by its words, and move `offsets` to match."""
    total = 0
    for run in runs:
        total += firsts[run + 1] - firsts[run]
    words = np.empty(total, np.uint32)
    count = start = 0
    for text in range(1, len(offsets)):
        for run in runs[start : offsets[text]]:
            word, end = firsts[run], firsts[run + 1]
            if end - word == 1:
                words[np.uint64(count)] = word
                count += 1
            else:
                while word < end:
                    words[count] = word
                    word, count = np.uint32(word + 1), count + 1
        start = offsets[text]
        offsets[text] = count
    return words
