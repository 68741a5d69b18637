"""Groups: documents joined by equal digests or by candidate pairs. No text is read to find them.

Whether two documents are candidates depends on those two alone. So a change touches only the groups
of the changed documents, and deciding those afresh gives what a fresh build would.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.duplicates.banding import Banding, Sketches, agreement, band_keys, join, root, roots
from kbkit.execution.kernels import kernel
from kbkit.store.shelf import Positions, Shelf

_SKETCHES_AT_ONCE = 1 << 20


class Groups(NamedTuple):
    """The documents that are not alone in their group, ascending."""

    positions: Positions
    groups: Positions
    """The first position in each one's group."""
    originals: Positions
    """The first position with each one's title and text."""


def find_groups(shelf: Shelf, positions: Positions, banding: Banding | None) -> Groups:
    """Group these documents. Without a banding, only exact copies belong together."""
    originals = first_equals(shelf.column("digests", positions))
    parents = originals.copy()
    if banding:
        distinct = np.flatnonzero(originals == np.arange(len(positions)))
        _join_candidates(shelf, positions[distinct], distinct, banding, parents)
    firsts = roots(parents)
    shared = np.bincount(firsts, minlength=len(firsts))[firsts] > 1
    return Groups(positions[shared], positions[firsts[shared]], positions[originals[shared]])


def first_equals(digests: NDArray[np.uint64]) -> Positions:
    """For each digest, the index of the first one equal to it."""
    order = digests[:, 0].argsort()
    suspects = np.sort(order[_repeated(digests[order, 0])])
    _, first, inverse = np.unique(
        digests[suspects].view("V16").ravel(), return_index=True, return_inverse=True
    )
    originals = np.arange(len(digests))
    originals[suspects] = suspects[first][inverse]
    return originals


def _repeated(ascending: NDArray[np.uint64]) -> NDArray[np.bool_]:
    same = np.zeros(len(ascending) + 1, bool)
    same[1:-1] = ascending[1:] == ascending[:-1]
    return same[1:] | same[:-1]


def _join_candidates(
    shelf: Shelf, positions: Positions, members: Positions, banding: Banding, parents: Positions
) -> None:
    located = list(shelf.locate(positions))
    numbers = np.arange(len(positions), dtype=np.uint64)
    for band in range(banding.bands if located else 0):
        entries = np.concatenate(
            [
                band_keys(each.arrays["sketches"], rows, band, banding.places)
                for each, rows in located
            ]
        )
        entries <<= np.uint64(32)
        entries |= numbers
        entries.sort()
        entries = entries[_repeated(entries >> np.uint64(32))]
        keys, indexes = entries >> np.uint64(32), entries.astype(np.uint32).astype(np.int64)
        cuts = np.unique(keys.searchsorted(keys[::_SKETCHES_AT_ONCE]))
        for start, end in pairwise([*cuts, len(keys)]):
            chosen = indexes[start:end]
            order = chosen.argsort()
            sketches = np.empty((len(chosen), 8), np.uint64)
            sketches[order] = shelf.column("sketches", positions[chosen[order]])
            _join_buckets(keys[start:end], sketches, members[chosen], banding.floor, parents)


@kernel
def _join_buckets(
    keys: NDArray[np.uint64], sketches: Sketches, members: Positions, floor: int, parents: Positions
) -> None:
    """Join all candidate pairs in each run of equal keys.

    The entries seen so far form clusters, each a linked list. One agreeing entry joins a whole
    cluster, so a bucket of look-alikes takes linear time.
    """
    following = np.full(len(keys), -1)
    heads, tails = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    clusters = 0
    for entry in range(len(keys)):
        if entry and keys[entry] != keys[entry - 1]:
            clusters = 0
        tail, apart = entry, 0
        for cluster in range(clusters):
            other = heads[cluster]
            if root(parents, members[other]) != root(parents, members[entry]):
                while other >= 0 and agreement(sketches, entry, other) < floor:
                    other = following[other]
            if other >= 0:
                join(parents, members[entry], members[other])
                following[tail], tail = heads[cluster], tails[cluster]
            else:
                heads[apart], tails[apart] = heads[cluster], tails[cluster]
                apart += 1
        heads[apart], tails[apart] = entry, tail
        clusters = apart + 1


def neighbours(shelf: Shelf, seeds: Positions, banding: Banding | None) -> Positions:
    """Every position that may form a pair with a seed, and a few more, in one pass of the shelf."""
    name = "sketches" if banding else "digests"
    bands, places = banding[:2] if banding else (1, 8)
    own = shelf.column(name, seeds)
    own.flags.writeable = False
    bits = min(28, (2048 * len(seeds)).bit_length())
    wanted = np.zeros((bands, 1 << bits >> 3), np.uint8)
    for band in range(bands):
        _remember(wanted[band], band_keys(own, np.arange(len(seeds)), band, places))
    found = [
        np.flatnonzero(_recalled(shard.arrays[name], wanted, places)) + span.start
        for shard, span in shelf
    ]
    return np.concatenate(found)


@kernel
def _remember(bitset: NDArray[np.uint8], keys: NDArray[np.uint64]) -> None:
    for key in keys:
        bitset[(key >> np.uint64(3)) & np.uint64(len(bitset) - 1)] |= 1 << np.int64(key & 7)


@kernel
def _recalled(sketches: Sketches, wanted: NDArray[np.uint8], places: int) -> NDArray[np.uint8]:
    found = np.zeros(len(sketches), np.uint8)
    last = np.uint64(wanted.shape[1] - 1)
    for start in range(0, len(sketches), 4096):  # So many sketches stay in cache for all bands.
        rows = np.arange(start, min(start + 4096, len(sketches)))
        for band in range(len(wanted)):
            for index, key in enumerate(band_keys(sketches, rows, band, places)):
                byte = wanted[band, (key >> np.uint64(3)) & last]
                found[np.uint64(start + index)] |= (byte >> np.uint8(key & 7)) & 1
    return found
