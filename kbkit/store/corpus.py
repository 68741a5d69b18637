"""Shards side by side. A document's position, counted across them, is its place in ingest order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Document
from kbkit.store.arrays import Array, release
from kbkit.store.facets import UNDATED
from kbkit.store.shard import Shard

type Positions = NDArray[np.int64]


class Corpus:
    """Methods that take positions need them in ascending order."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = list(shards)
        self.starts = [0, *accumulate(shard.entry.rows for shard in shards)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __iter__(self) -> Iterator[tuple[Shard, slice]]:
        """Each shard with the positions that it holds."""
        return zip(self.shards, map(slice, self.starts, self.starts[1:], strict=False), strict=True)

    @cached_property
    def masks(self) -> list[NDArray[np.uint8]]:
        return [shard.states for shard in self.shards]

    def states(self) -> NDArray[np.uint8]:
        return np.concatenate([np.zeros(0, np.uint8), *self.masks])

    def locate(self, positions: Positions) -> Iterator[tuple[Shard, Positions]]:
        """Each shard that holds some of these positions, with their rows in it."""
        cuts = positions.searchsorted(self.starts)
        for number in np.flatnonzero(np.diff(cuts)).tolist():
            rows = positions[cuts[number] : cuts[number + 1]] - self.starts[number]
            yield self.shards[number], rows

    def column(self, name: str, positions: Positions) -> Array:
        """The entries at these positions of an array that has one for each row."""
        found = []
        for shard, rows in self.locate(positions):
            found.append((array := shard.arrays[name]).take(rows, axis=0))
            release(array)
        return np.concatenate(found) if found else self.shards[0].arrays[name][:0].copy()

    def days(self, positions: Positions) -> NDArray[np.int32]:
        """For each position, the first and the last day that its date can mean."""
        found, done = np.tile(np.array(UNDATED, np.int32), (len(positions), 1)), 0
        for shard, rows in self.locate(positions):
            if (days := shard.arrays.get("days")) is not None and days.size:
                found[done : done + len(rows)] = days[:, rows].T
            done += len(rows)
        return found

    def document(self, position: int) -> Document:
        number = bisect_right(self.starts, position) - 1
        return next(self.shards[number].blocks.documents([position - self.starts[number]]))

    def documents(self, positions: Positions) -> Iterator[Document]:
        for shard, rows in self.locate(positions):
            yield from shard.blocks.documents(rows.tolist())

    def with_id(self, key: np.uint64) -> Iterator[int]:
        """As `with_ids` for one key, at a tenth of the cost."""
        for shard, start in zip(self.shards, self.starts, strict=False):
            keys = shard.arrays["id_keys"]
            at = keys.searchsorted(key)
            while at < len(keys) and keys[at] == key:
                yield start + int(shard.arrays["id_rows"][at])
                at += 1

    def with_ids(self, keys: NDArray[np.uint64]) -> Positions:
        """The positions whose stored id has one of these distinct keys."""
        found = [shard.rows_with("id", keys) + span.start for shard, span in self]
        return np.sort(np.concatenate([np.zeros(0, np.int64), *found]))
