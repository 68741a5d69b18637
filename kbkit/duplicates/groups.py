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
from kbkit.execution.pool import Executor, LocalPool
from kbkit.store.arrays import Array, ranges, release
from kbkit.store.corpus import Corpus, Positions

_SKETCHES_AT_ONCE = 1 << 18
_WORTH_TASKS = 1 << 19
"""Fewer documents are grouped before a worker would have started."""


class Groups(NamedTuple):
    """The documents that are not alone in their group, ascending."""

    positions: Positions
    groups: Positions
    """The first position in each one's group."""
    originals: Positions
    """The first position with each one's title and text."""


class _Links(NamedTuple):
    """Positions, each with an earlier one that it belongs with."""

    later: Positions
    earlier: Positions


class _Pass(NamedTuple):
    """One reading of some documents' digests or sketches. Positions travel as runs."""

    corpus: Corpus
    runs: tuple[Positions, Positions]
    banding: Banding | None = None
    band: int = 0


def find_groups(
    corpus: Corpus, positions: Positions, banding: Banding | None, executor: Executor | None = None
) -> Groups:
    """Group these documents. Without a banding, only exact copies belong together.

    Tasks read the digests and the sketches, and give back only the links that they find.
    """
    if executor is None or len(positions) < _WORTH_TASKS:
        executor = LocalPool(workers=1)
    [copies] = executor.run(_find_copies, [_Pass(corpus, _runs(positions))])
    found = [copies]
    if banding:
        distinct = _runs(np.delete(positions, positions.searchsorted(copies.later)))
        passes = (_Pass(corpus, distinct, banding, band) for band in range(banding.bands))
        found += executor.run(_find_candidates, passes)
    later, earlier = _joined(found)
    members = np.union1d(later, earlier)
    parents, originals = np.arange(len(members)), members.copy()
    _join_pairs(parents, members.searchsorted(later), members.searchsorted(earlier))
    originals[members.searchsorted(copies.later)] = copies.earlier
    return Groups(members, members[roots(parents)], originals)


def _joined(found: list[_Links]) -> _Links:
    none = np.zeros(0, np.int64)
    return _Links._make(map(np.concatenate, zip((none, none), *found, strict=True)))


def _runs(positions: Positions) -> tuple[Positions, Positions]:
    breaks = np.flatnonzero(np.diff(positions) != 1)
    starts, lasts = positions[breaks + 1], positions[breaks]
    return np.append(positions[:1], starts), np.append(lasts, positions[-1:]) + 1


def _links(positions: Positions, firsts: Positions) -> _Links:
    later = np.flatnonzero(firsts != np.arange(len(firsts)))
    return _Links(positions[later], positions[firsts[later]])


def _colliding(task: _Pass, column: str, places: int) -> tuple[Array, Positions]:
    """The keys that several documents have in a band, ascending, and those documents.

    Holds eight bytes a document, a key above a position, and one shard's column at a time.
    """
    starts, ends = task.runs
    entries, count = np.empty(int((ends - starts).sum()), np.uint64), 0
    for shard, span in task.corpus:
        inside = slice(ends.searchsorted(span.start, "right"), starts.searchsorted(span.stop))
        positions = ranges(starts[inside].clip(span.start), ends[inside].clip(None, span.stop))
        if len(positions):
            keys = band_keys(shard.arrays[column], positions - span.start, task.band, places)
            entries[count : count + len(keys)] = keys << np.uint64(32) | positions.view(np.uint64)
            count += len(keys)
            release(shard.arrays[column])
    entries.sort()
    entries = entries[_repeated(entries.view(np.uint32)[1::2])]
    return entries >> np.uint64(32), entries.astype(np.uint32).astype(np.int64)


def _find_copies(task: _Pass) -> _Links:
    suspects = np.sort(_colliding(task, "digests", 8)[1])
    return _links(suspects, first_equals(task.corpus.column("digests", suspects)))


@kernel
def _join_pairs(parents: Positions, firsts: Positions, seconds: Positions) -> None:
    for index in range(len(firsts)):
        join(parents, firsts[index], seconds[index])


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


def _repeated(ascending: Array) -> NDArray[np.bool_]:
    same = np.zeros(len(ascending) + 1, bool)
    same[1:-1] = ascending[1:] == ascending[:-1]
    return same[1:] | same[:-1]


def _find_candidates(task: _Pass) -> _Links:
    assert task.banding
    keys, positions = _colliding(task, "sketches", task.banding.places)
    cuts = np.unique(keys.searchsorted(keys[::_SKETCHES_AT_ONCE]))
    found = []
    for start, end in pairwise([*cuts, len(keys)]):
        members, places = np.unique(positions[start:end], return_inverse=True)
        sketches, parents = task.corpus.column("sketches", members), np.arange(len(members))
        _join_buckets(keys[start:end], sketches[places], places, task.banding.floor, parents)
        found.append(_links(members, parents))
    return _joined(found)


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


def neighbours(corpus: Corpus, seeds: Positions, banding: Banding | None) -> Positions:
    """Every position that may form a pair with a seed, and a few more, found in one pass."""
    name = "sketches" if banding else "digests"
    bands, places = banding[:2] if banding else (1, 8)
    own = corpus.column(name, seeds)
    own.flags.writeable = False
    bits = min(28, (2048 * len(seeds)).bit_length())
    wanted = np.zeros((bands, 1 << bits >> 3), np.uint8)
    for band in range(bands):
        _remember(wanted[band], band_keys(own, np.arange(len(seeds)), band, places))
    found = []
    for shard, span in corpus:
        found.append(np.flatnonzero(_recalled(shard.arrays[name], wanted, places)) + span.start)
        release(shard.arrays[name])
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
