"""Candidate pairs confirmed on their text: the exact Jaccard similarity of word 5-grams."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.duplicates.banding import Sketches, agreement, band_keys, banding, join, root, roots
from kbkit.execution.kernels import kernel
from kbkit.store.ledger import NOBODY
from kbkit.store.shard import frozen
from kbkit.store.sketches import shingles
from kbkit.text.lexicon import end_to_end, tokenise

# A document is compared with at most this many before it in a bucket, which keeps time linear. A
# close pair in a crowded bucket shares several other bands as well.
_REACH = 48


class Forest(NamedTuple):
    """Each cluster as a tree whose root is its first document."""

    roots: NDArray[np.int64]
    parents: NDArray[np.int64]
    """The confirmed neighbour one step nearer the root, or `NOBODY`."""
    similarities: NDArray[np.float32]


class Comparison:
    """Texts ready to be compared. Only texts with the same label are ever linked."""

    def __init__(self, texts: list[str], sketches: Sketches, labels: NDArray[np.int64]) -> None:
        self._sketches, self._labels = frozen(sketches), labels.astype(np.uint64) << np.uint64(32)
        found = shingles(tokenise(*end_to_end(texts)), slice(None))
        owners = np.arange(len(texts) + 1, dtype=np.uint64) << np.uint64(32)
        entries = np.sort(np.repeat(owners[:-1], np.diff(found.offsets)) | found.hashes)
        entries = entries[np.append(True, entries[1:] != entries[:-1])]
        self._sets, self._offsets = entries.astype(np.uint32), entries.searchsorted(owners)

    def similarity(self, first: int, second: int) -> float:
        return _jaccard(self._sets, self._offsets, first, second)

    def forest(self, chosen: NDArray[np.int64], threshold: float) -> Forest:
        """Cluster the chosen texts by links of at least `threshold`."""
        bands, places, floor = banding(threshold)
        sets = np.arange(len(self._labels))
        neighbours = defaultdict(list)
        for band in range(bands):
            keys = band_keys(self._sketches, chosen, band, places) | self._labels[chosen]
            order = keys.argsort(kind="stable")
            pairs, similarities = _link(
                keys[order], chosen[order], self._sketches, floor,
                self._sets, self._offsets, threshold, sets,
            )  # fmt: skip
            for (first, second), similarity in zip(pairs.tolist(), similarities, strict=True):
                neighbours[first].append((second, similarity))
                neighbours[second].append((first, similarity))
        return _oriented(roots(sets), neighbours)


def _oriented(firsts: NDArray[np.int64], neighbours: dict[int, list[tuple[int, float]]]) -> Forest:
    forest = Forest(firsts, np.full(len(firsts), NOBODY), np.zeros(len(firsts), np.float32))
    reached = [(member, NOBODY) for member in neighbours if firsts[member] == member]
    for member, parent in reached:
        for child, similarity in neighbours[member]:
            if child != parent:
                forest.parents[child], forest.similarities[child] = member, similarity
                reached.append((child, member))
    return forest


def clusters(forest: Forest) -> Sequence[list[int]]:
    """The members of each cluster of two or more, ascending."""
    members: dict[int, list[int]] = {}
    linked = np.flatnonzero(forest.parents != NOBODY)
    for member, first in zip(linked.tolist(), forest.roots[linked].tolist(), strict=True):
        members.setdefault(first, [first]).append(member)
    return list(members.values())


@kernel
def _jaccard(
    sets: NDArray[np.uint32], offsets: NDArray[np.int64], first: int, second: int
) -> float:
    left, left_end = np.uint64(offsets[first]), np.uint64(offsets[first + 1])
    right, right_end = np.uint64(offsets[second]), np.uint64(offsets[second + 1])
    total, shared = np.int64(left_end - left + right_end - right), 0
    while left < left_end and right < right_end:
        one, other = sets[left], sets[right]
        shared += one == other
        left += np.uint64(one <= other)
        right += np.uint64(other <= one)
    return float(shared / (total - shared))


@kernel
def _link(
    keys: NDArray[np.uint64],
    members: NDArray[np.int64],
    sketches: Sketches,
    floor: int,
    sets: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    threshold: float,
    parents: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The confirmed pairs in each run of equal keys that join two sets, so never a cycle."""
    pairs, similarities = np.empty((len(keys), 2), np.int64), np.empty(len(keys))
    count = start = 0
    for entry in range(len(keys)):
        if keys[entry] != keys[start]:
            start = entry
        for earlier in range(max(start, entry - _REACH), entry):
            first, second = members[earlier], members[entry]
            if root(parents, first) == root(parents, second):
                continue
            if agreement(sketches, first, second) < floor:
                continue
            similarity = _jaccard(sets, offsets, first, second)
            if similarity >= threshold:
                join(parents, first, second)
                pairs[count, 0], pairs[count, 1], similarities[count] = first, second, similarity
                count += 1
    return pairs[:count], similarities[:count]
