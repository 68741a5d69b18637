"""Cutting UTF-8 into the analyzer's runs, and giving each distinct run a number."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import LANES, at_least, kernel, prefetch, trailing_zeros

PADDING = bytes(2 * LANES)
"""Kernels read past the last text. Bytes that end with this need not be copied to allow that."""


class Numbered(NamedTuple):
    """Text `i` has the runs `numbers[offsets[i] : offsets[i + 1]]`."""

    numbers: NDArray[np.uint32]
    offsets: NDArray[np.int64]
    unseen: str
    """A line for each run that got its number in this call, in the numbers' order."""


class Interner:
    """Runs that differ only in the case of ASCII letters are one."""

    def __init__(self) -> None:
        self._table = np.zeros((1 << 12, 2), np.uint64)
        self._known = 0

    def number(self, utf8: bytes, spans: NDArray[np.int64]) -> Numbered:
        """Number the runs of the texts that start and end at each row of `spans`."""
        data = np.frombuffer(utf8.ljust(int(spans.max()) + len(PADDING)), np.uint8)
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # One from every byte on.
        runs = np.empty(len(data) // 2 + len(spans), np.uint32)
        offsets = np.zeros(len(spans) + 1, np.int64)
        unseen = np.empty(len(data) + len(spans), np.uint8)
        text = position = count = written = 0
        while text < len(spans):
            text, position, count, written, self._known = _intern(
                data, eights, spans, text, position, count, written, self._table, self._known,
                runs, offsets, unseen,
            )  # fmt: skip
            if text < len(spans):
                smaller, self._table = self._table, np.zeros((2 * len(self._table), 2), np.uint64)
                _refill(self._table, smaller)
        return Numbered(runs[:count], offsets, unseen[:written].tobytes().decode())


@kernel
def _home(table: NDArray[np.uint64], key: np.uint64) -> np.uint64:
    return (key >> np.uint64(32)) & np.uint64(len(table) - 1)


@kernel
def _slot(table: NDArray[np.uint64], key: np.uint64) -> np.uint64:
    """Where `key` is in an open-addressed table, or the free slot where it belongs."""
    slot = _home(table, key)
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@kernel
def _refill(table: NDArray[np.uint64], smaller: NDArray[np.uint64]) -> None:
    for row in range(len(smaller)):
        if smaller[row, 0]:
            slot = _slot(table, smaller[row, 0])
            table[slot, 0], table[slot, 1] = smaller[row, 0], smaller[row, 1]


@kernel
def _first(count: int) -> np.uint64:
    """The lowest `count` of 64 bits."""
    return ~np.uint64(0) if count >= LANES else (np.uint64(1) << np.uint64(count)) - np.uint64(1)


@kernel
def _edges(data: NDArray[np.uint8], start: int, end: int, edges: NDArray[np.int64]) -> int:
    """Where runs start and end, in turn. A mask has a bit for each of `LANES` bytes."""

    def among(at: int, first: str, last: str) -> np.uint64:
        return np.uint64(at_least(data, at, ord(first)) & ~at_least(data, at, ord(last) + 1))

    count = inside = after_digit = np.uint64(0)
    one, top = np.uint64(1), np.uint64(LANES - 1)
    for at in range(start, end, LANES):
        digits = among(at, "0", "9")
        letters = among(at, "a", "z") | among(at, "A", "Z") | at_least(data, at, 0x80)
        points = among(at, ".", ".") | among(at, ",", ",")
        points &= (digits << one | after_digit) & among(at + 1, "0", "9") & _first(end - at - 1)
        in_run = (letters | digits | points | among(at, "'", "'")) & _first(end - at)
        changes = in_run ^ (in_run << one | inside)
        while changes:
            edges[count] = at + trailing_zeros(changes)
            count += one
            changes &= changes - one
        inside, after_digit = in_run >> top, digits >> top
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
    written: int,
    table: NDArray[np.uint64],
    known: int,
    runs: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    unseen: NDArray[np.uint8],
) -> tuple[int, int, int, int, int]:
    """Number each run, and copy new ones to `unseen`. Stop early when the table is half full."""
    longest = 0  # A kernel with NumPy's `max` in it imports SciPy as it loads.
    for text in range(first_text, len(spans)):
        longest = max(longest, spans[text, 1] - spans[text, 0])
    edges = np.empty(longest + 2, np.int64)
    keys = np.empty(len(edges) // 2, np.uint64)

    def absorb(key: np.uint64, at: int, end: int) -> np.uint64:
        """Hash in up to eight bytes, ASCII letters as lower case."""
        chunk = eights[np.uint64(at)]
        chunk |= (~chunk & np.uint64(0x8080808080808080)) >> np.uint64(2)
        half = np.uint64(4 * max(0, min(end - at, 8)))
        chunk &= ~(~np.uint64(0) << half << half)
        key = (key ^ chunk) * np.uint64(0xD6E8FEB86659FD93)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return np.uint64(key ^ (key >> np.uint64(29)))

    for text in range(first_text, len(spans)):
        found = _edges(data, max(spans[text, 0], resume), spans[text, 1], edges) // 2
        resume = 0
        for run in range(found):
            start, end = edges[2 * run], edges[2 * run + 1]
            key = absorb(absorb(np.uint64(0), start, end), start + 8, end)
            if end - start > 16:
                for at in range(start + 16, end, 8):
                    key = absorb(key, at, end)
            keys[run] = key | np.uint64(1)
            prefetch(table, np.uint64(2) * _home(table, key))
        for run in range(found):
            start, end, key = edges[2 * run], edges[2 * run + 1], keys[run]
            slot = _slot(table, key)
            if not table[slot, 0]:
                if 2 * known >= len(table):
                    return text, start, count, written, known
                table[slot, 0], table[slot, 1] = key, known
                known += 1
                for at in range(start, end):
                    unseen[written + at - start] = data[at]
                written += end - start + 1
                unseen[written - 1] = ord("\n")
            runs[np.uint64(count)] = table[slot, 1]
            count += 1
        offsets[text + 1] = count
    return len(spans), 0, count, written, known
