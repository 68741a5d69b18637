"""Locality-sensitive hashing on the stored sketches.

Two documents of Jaccard similarity J agree in each of the 128 places with probability
p = J + (1 - J) / 16. They are candidates if they agree throughout one of b bands of r places, which
happens with probability 1 - (1 - p^r)^b. At the default threshold, 17 bands of 7 find 98.9% of
pairs at J = 0.8 and all but one in 50,000 at J = 0.9.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.store.sketches import PERMUTATIONS

type Sketches = NDArray[np.uint64]

# datasketch's choice for the default threshold, which spares every build its slow import.
_KNOWN_BANDS = {0.8: (17, 7)}


class Banding(NamedTuple):
    bands: int
    places: int
    floor: int
    """Candidates that agree in fewer places than this are not worth reading."""


def chosen_bands(threshold: float) -> tuple[int, int]:
    """datasketch's bands, weighted to miss few pairs: false candidates are weeded out later."""
    from datasketch import MinHashLSH

    index = MinHashLSH(min(threshold, 0.92), PERMUTATIONS, weights=(0.02, 0.98))
    return index.b, index.r


@cache
def banding(threshold: float) -> Banding:
    bands, places = _KNOWN_BANDS.get(threshold) or chosen_bands(threshold)
    agreeing = threshold + (1 - threshold) / 16
    spread = math.sqrt(PERMUTATIONS * agreeing * (1 - agreeing))
    return Banding(bands, places, int(PERMUTATIONS * agreeing - 3.5 * spread))


@kernel
def band_keys(
    sketches: Sketches, rows: NDArray[np.int64], band: int, places: int
) -> NDArray[np.uint64]:
    """One band of each row's sketch, folded into 32 bits."""
    word, shift = divmod(4 * band * places, 64)
    following = min(word + 1, sketches.shape[1] - 1)
    mask = ~np.uint64(0) >> np.uint64(64 - 4 * min(places, 16))
    keys = np.empty(len(rows), np.uint64)
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        bits = sketches[row, word] >> np.uint64(shift)
        bits |= sketches[row, following] << np.uint64(1) << np.uint64(63 - shift)
        bits &= mask
        keys[index] = (bits ^ (bits >> np.uint64(32))) & np.uint64(0xFFFFFFFF)
    return keys


@kernel
def agreement(sketches: Sketches, first: int, second: int) -> int:
    """In how many of the 128 places two sketches are equal."""
    unequal = np.uint64(0)
    for word in range(sketches.shape[1]):
        bits = sketches[first, word] ^ sketches[second, word]
        bits |= bits >> np.uint64(1)
        bits |= bits >> np.uint64(2)
        unequal += bits & np.uint64(0x1111111111111111)  # Sixteen counters of four bits each.
    unequal = (unequal & np.uint64(0x0F0F0F0F0F0F0F0F)) + (
        (unequal >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    )
    return PERMUTATIONS - int(np.int64((unequal * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@kernel
def root(parents: NDArray[np.int64], member: int) -> int:
    """The smallest member of a set in a union-find forest."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def join(parents: NDArray[np.int64], first: int, second: int) -> None:
    first, second = root(parents, first), root(parents, second)
    parents[max(first, second)] = min(first, second)


def roots(parents: NDArray[np.int64]) -> NDArray[np.int64]:
    """Follow every chain of parents to its end."""
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents
