"""The analyzer at indexing speed: each distinct run is spelled once, and each word stemmed once."""

import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.text import analyzer
from kbkit.text.interning import PADDING, Interner
from kbkit.text.keys import keys_of

STOP = np.uint64(0)
"""The term key of a stop word."""

_STOP_KEYS = keys_of(analyzer.STOP_WORDS)
_MOST_WORDS = 1 << 21  # A lexicon that has seen this many starts afresh, which bounds its memory.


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
    """Every run and word seen so far. Run `r` is `_spellings[_firsts[r] : _firsts[r + 1]]`."""

    def __init__(self) -> None:
        self._runs, self._words = Interner(), Interner()
        self._firsts = np.zeros(1, np.uint32)
        self._spellings = np.zeros(0, np.uint32)
        self._word_keys = np.zeros(0, np.uint64)
        self._term_keys = np.zeros(0, np.uint64)

    def __len__(self) -> int:
        return max(len(self._firsts), len(self._spellings))

    def tokenise(self, utf8: bytes, spans: NDArray[np.int64]) -> Tokens:
        """Tokenise the texts that start and end at each row of `spans`."""
        runs, offsets, unseen = self._runs.number(utf8, spans)
        if unseen:
            self._learn(unseen)
        words = _expand(runs, offsets, self._firsts, self._spellings)
        return Tokens(words, offsets, self._word_keys, self._term_keys, utf8, spans)

    def _learn(self, runs: str) -> None:
        # A spelled word is a run too. In unspaced text nearly every run is new, but few words are.
        lines = analyzer.spelled(runs).encode()
        ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
        spans = np.column_stack([np.append(0, ends[:-1]), ends])
        spellings, offsets, unseen = self._words.number(lines, spans)
        words = unseen.split()
        word_keys, term_keys = keys_of(words), keys_of(analyzer.stems(words))
        term_keys[np.isin(word_keys, _STOP_KEYS)] = STOP
        self._firsts = np.append(self._firsts, offsets[1:].astype(np.uint32) + self._firsts[-1])
        self._spellings = np.append(self._spellings, spellings)
        self._word_keys = np.append(self._word_keys, word_keys)
        self._term_keys = np.append(self._term_keys, term_keys)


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


def end_to_end(texts: Sequence[str]) -> tuple[bytes, NDArray[np.int64]]:
    """Texts as `tokenise` takes them."""
    encoded = [text.encode() for text in texts]
    spans = list(itertools.pairwise(itertools.accumulate(map(len, encoded), initial=0)))
    return b"".join([*encoded, PADDING]), np.array(spans, np.int64)


@kernel
def _expand(
    runs: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    firsts: NDArray[np.uint32],
    spellings: NDArray[np.uint32],
) -> NDArray[np.uint32]:
    """Replace each run by its words, and move `offsets` to match."""
    total = 0
    for run in runs:
        total += firsts[run + 1] - firsts[run]
    words = np.empty(total, np.uint32)
    count = start = 0
    for text in range(1, len(offsets)):
        for run in runs[start : offsets[text]]:
            at, end = firsts[run], firsts[run + 1]
            if end - at == 1:
                words[np.uint64(count)] = spellings[at]
                count += 1
            else:
                while at < end:
                    words[count] = spellings[at]
                    at, count = np.uint32(at + 1), count + 1
        start = offsets[text]
        offsets[text] = count
    return words
