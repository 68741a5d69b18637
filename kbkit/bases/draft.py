"""A knowledge base in the middle of a change. Nothing shows until `commit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from kbkit.bases import rejections
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.manifest import MOST_SOURCES, Manifest, Origin, ShardEntry, Tally
from kbkit.store.provenance import STREAM
from kbkit.store.shard import Shard, State
from kbkit.store.snapshot import Snapshot, allow_open_files
from kbkit.store.writer import commit


class Draft(Snapshot):
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(folder, manifest)
        self.states = self.corpus.states()
        self.encoded_shards = list(self.corpus.shards)
        """Shards whose vectors the new ones can reuse."""
        self.provenance  # noqa: B018  That of format 1 must be worked out before any change.

    def state(self, position: int) -> State:
        return State(self.states[position])

    def count(self, *states: State) -> int:
        return sum(int(np.count_nonzero(self.states == state)) for state in states)

    def amend(self, **fields: Any) -> None:
        self.manifest = replace(self.manifest, **fields)

    def append(self, shards: Sequence[Shard | ShardEntry], origin: str | None = None) -> None:
        start = len(self.corpus)
        if shards and origin != self.origin(start):
            self.amend(origins=[*self.manifest.origins, Origin(start, origin)])
        self.set_shards([*self.corpus.shards, *shards])
        self.states = np.append(self.states, np.zeros(len(self.corpus) - start, np.uint8))

    def remove(self, positions: Positions, reason: str) -> None:
        """Take documents out. Their duplicates are decided afresh by the next deduplication."""
        if not len(positions):
            return
        self.states[positions] = State.REMOVED
        for listed in (self.ledger.renames, self.ledger.versions, self.ledger.external):
            for position in listed.keys() & positions.tolist() if listed else ():
                del listed[position]
        self.amend(tally=self.manifest.tally + Tally(filtered={reason: len(positions)}))

    def unmirror(self, positions: Positions) -> None:
        """Have the next `sync` read again the files that these rows came from."""
        for number in np.unique(self.provenance.spans.at(positions)[1]).tolist():
            self.provenance.files[number].stamp = self.provenance.files[number].digest = 0

    def rearrange(self, shards: Sequence[Shard | ShardEntry], dropped: Positions) -> None:
        """Switch to shards that hold the same documents in the same order, less `dropped`."""
        self.set_shards(shards)
        self.states = np.delete(self.states, dropped)
        self.ledger = self.ledger.without(dropped)
        self.provenance.spans = self.provenance.spans.without(dropped)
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
        self._forget_unused_files()
        provenance = self.provenance
        labels = map(provenance.label, range(min(len(provenance.files), MOST_SOURCES)))
        self.amend(
            shards=[shard.masked(self.states[span]) for shard, span in self.corpus],
            ledger=self.ledger.write(self.folder),
            provenance=provenance.write(self.folder),
            sources=list(dict.fromkeys(labels)),
        )
        commit(self.folder, self.manifest)

    def close(self) -> None:
        """Let go of all files. The draft is of no more use."""
        vars(self).clear()

    def _forget_unused_files(self) -> None:
        """So that no name outlasts its documents, and none is kept of a file that was not read."""
        provenance = self.provenance
        used = set(provenance.spans.files.tolist())
        for number, file in enumerate(provenance.files):
            if file.unattributed or (file.is_mirrored and (file.has_rejected or file.is_linked)):
                used.add(number)
        if len(used) < len(provenance.files):
            unused = [
                number
                for number, file in enumerate(provenance.files)
                if number not in used and file.root != STREAM
            ]
            self.manifest = rejections.without_files(self.folder, self.manifest, provenance, unused)
            provenance.keep(sorted(used))
