"""An open shard, and the mask that hides some of its rows."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from kbkit.store.arrays import Array, map_arrays, ranges, release, write_arrays
from kbkit.store.blocks import BlockReader
from kbkit.store.manifest import ShardEntry
from kbkit.store.parts import damaged, part_path
from kbkit.store.postings import Postings, hidden_frequencies
from kbkit.store.vectors import VectorIndex


class State(IntEnum):
    VISIBLE = 0
    DUPLICATE = 1
    ELSEWHERE = 2
    """A duplicate of a document in another knowledge base."""
    REMOVED = 3


def frozen(array: Array) -> Array:
    """Read-only like a mapped array, so that kernels need not be compiled for both kinds."""
    array.flags.writeable = False
    return array


@dataclass(frozen=True, slots=True)
class Segment:
    rows: slice
    postings: Postings
    hidden_frequencies: NDArray[np.uint32]


class Shard:
    """Holds its files open, so it keeps working after they are deleted."""

    def __init__(self, folder: Path, entry: ShardEntry) -> None:
        self.folder, self.entry = folder, entry
        self.arrays = map_arrays(folder, entry.parts["arrays"])
        if len(self.arrays.get("sizes", ())) != entry.rows:
            path = part_path(folder, entry.parts["arrays"])
            raise damaged(str(path), f"it does not hold the manifest's {entry.rows:,} documents")
        self.arrays.setdefault("meta_keys", np.broadcast_to(np.uint64(0), entry.rows))
        self.arrays.setdefault("passages", np.broadcast_to(np.uint8(0), entry.rows))
        self.blocks = BlockReader(folder, entry.parts["documents"], self.arrays)
        self._mask = map_arrays(folder, entry.parts["mask"]) if "mask" in entry.parts else {}
        vectors = entry.parts.get("vectors")
        self.vectors = VectorIndex(folder, vectors) if vectors else None

    def __reduce__(self) -> tuple[type[Shard], tuple[Path, ShardEntry]]:
        """A shard travels to a worker as its path."""
        return Shard, (self.folder.absolute(), self.entry)

    @cached_property
    def states(self) -> NDArray[np.uint8]:
        return self._mask["states"] if self._mask else frozen(np.zeros(self.entry.rows, np.uint8))

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many rows are in each `State`."""
        return self._mask["counts"] if self._mask else np.array([self.entry.rows, 0, 0, 0])

    @cached_property
    def segments(self) -> list[Segment]:
        nothing = frozen(np.zeros((2, 0), np.uint32))
        return [
            Segment(
                slice(*rows),
                Postings(*(self.arrays[f"{number}/{name}"] for name in Postings._fields)),
                self._mask.get(f"{number}/hidden_frequencies", nothing),
            )
            for number, rows in enumerate(pairwise(self.arrays["segment_rows"].tolist()))
        ]

    @cached_property
    def visible_length(self) -> int:
        """Terms in all visible documents."""
        return sum(
            int(each.postings.lengths.sum(dtype=np.int64, where=self.states[each.rows] == 0))
            for each in self.segments
        )

    def rows_with(self, index: str, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The rows that the `id` or the `facet` index lists under any of these keys."""
        known = self.arrays[f"{index}_keys"]
        found = ranges(known.searchsorted(keys), known.searchsorted(keys, "right"))
        return self.arrays[f"{index}_rows"][found].astype(np.int64)

    def masked(self, states: NDArray[np.uint8]) -> ShardEntry:
        """This shard's entry with a mask for `states`, which is written if it is new."""
        if np.array_equal(states, self.states):
            return self.entry
        mask: dict[str, Array] = {
            "states": states,
            "counts": np.bincount(states, minlength=len(State)),
        }
        for number, each in enumerate(self.segments):
            hidden = states[each.rows] != State.VISIBLE
            mask[f"{number}/hidden_frequencies"] = hidden_frequencies(each.postings, hidden)
        release(self.arrays["sizes"])
        part = write_arrays(self.folder, "mask", mask)
        return replace(self.entry, parts={**self.entry.parts, "mask": part})
