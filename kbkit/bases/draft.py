"""A knowledge base in the middle of a change. Nothing shows until `commit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from kbkit.store.corpus import Corpus, Positions
from kbkit.store.manifest import FORMAT_VERSION, Manifest, Origin, ShardEntry, Tally
from kbkit.store.shard import Shard, State
from kbkit.store.snapshot import Snapshot, allow_open_files
from kbkit.store.writer import commit


class Draft(Snapshot):
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(folder, manifest)
        self.states = self.corpus.states()
        self.encoded_shards = list(self.corpus.shards)
        """Shards whose vectors the new ones can reuse."""

    def state(self, position: int) -> State:
        return State(self.states[position])

    def count(self, *states: State) -> int:
        return sum(int(np.count_nonzero(self.states == state)) for state in states)

    def amend(self, **fields: Any) -> None:
        self.manifest = replace(self.manifest, **fields)

    def append(self, entries: Sequence[ShardEntry], origin: str | None = None) -> None:
        start = len(self.corpus)
        if entries and origin != self.origin(start):
            self.amend(origins=[*self.manifest.origins, Origin(start, origin)])
        self.set_shards([*self.corpus.shards, *entries])
        self.states = np.append(self.states, np.zeros(len(self.corpus) - start, np.uint8))

    def remove(self, positions: Positions, reason: str) -> None:
        """Take documents out. Their duplicates are decided afresh by the next deduplication."""
        if not len(positions):
            return
        self.states[positions] = State.REMOVED
        for listed in (self.ledger.renames, self.ledger.external):
            for position in listed.keys() & positions.tolist() if listed else ():
                del listed[position]
        self.amend(tally=self.manifest.tally + Tally(filtered={reason: len(positions)}))

    def rearrange(self, shards: Sequence[Shard | ShardEntry], dropped: Positions) -> None:
        """Switch to shards that hold the same documents in the same order, less `dropped`."""
        self.set_shards(shards)
        self.states = np.delete(self.states, dropped)
        self.ledger = self.ledger.without(dropped)
        self.amend(
            origins=[
                Origin(origin.start - int(dropped.searchsorted(origin.start)), origin.name)
                for origin in self.manifest.origins
            ]
        )

    def set_shards(self, shards: Sequence[Shard | ShardEntry]) -> None:
        """Switch to these shards, leaving states, ledger and origins as they are."""
        allow_open_files(len(self.corpus.shards) + len(shards))
        self.corpus = Corpus([s if isinstance(s, Shard) else Shard(self.folder, s) for s in shards])
        self.amend(shards=[shard.entry for shard in self.corpus.shards])

    def commit(self) -> None:
        self.amend(
            shards=[shard.masked(self.states[span]) for shard, span in self.corpus],
            format_version=FORMAT_VERSION,
            ledger=self.ledger.write(self.folder),
        )
        commit(self.folder, self.manifest)
