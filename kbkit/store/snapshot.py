"""One committed state of a knowledge base, which later writes cannot disturb."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from kbkit.errors import DamagedError
from kbkit.records import Document
from kbkit.store.arrays import map_arrays
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ledger import Ledger
from kbkit.store.manifest import Manifest, read_manifest
from kbkit.store.parts import damaged, fault
from kbkit.store.shard import Shard, State
from kbkit.text.chunking import whole_id
from kbkit.text.keys import keys_of


def open_committed[Opened](folder: Path, opener: Callable[[Manifest], Opened]) -> Opened:
    """Call `opener` on the manifest, once its files are known to be there at their full size."""
    manifest = read_manifest(folder)
    while True:
        try:
            for owner, part in manifest.parts():
                if cause := fault(folder, part):  # Reading a mapped file past its end is fatal.
                    raise damaged(f"{owner} of {folder}", cause)
            return opener(manifest)
        except DamagedError, FileNotFoundError:
            # A writer may have committed and cleaned up since the manifest was read.
            if (latest := read_manifest(folder)) == manifest:
                raise
            manifest = latest


def allow_open_files(shards: int) -> None:
    """Each shard holds a few files open, and the usual soft limit is as low as 256."""
    if sys.platform != "win32" and shards > 16:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):
            wanted = max(soft, 8192, 16 * shards)
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard)
            )


class Snapshot:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        allow_open_files(len(manifest.shards))
        self.folder, self.manifest = folder, manifest
        self.corpus = Corpus([Shard(folder, entry) for entry in manifest.shards])
        self.ledger = Ledger.read(folder, manifest.ledger)
        self.graph_arrays = map_arrays(folder, manifest.graph) if manifest.graph else {}

    @property
    def chunked(self) -> bool:
        return self.manifest.settings.chunk is not None

    def count(self, *states: State) -> int:
        return sum(int(shard.counts[state]) for shard in self.corpus.shards for state in states)

    def document(self, position: int) -> Document:
        return renamed(
            self.corpus.document(position), self.ledger.renames.get(position), self.chunked
        )

    def documents(self, positions: Positions) -> Iterator[Document]:
        stored = self.corpus.documents(positions)
        if not self.ledger.renames:
            return stored
        names = map(self.ledger.renames.get, positions.tolist())
        return map(renamed, stored, names, repeat(self.chunked))

    def visible(self) -> Iterator[tuple[int, Document]]:
        for shard, span in self.corpus:
            positions = np.flatnonzero(shard.states == State.VISIBLE) + span.start
            yield from zip(positions.tolist(), self.documents(positions), strict=True)

    def state(self, position: int) -> State:
        number = bisect_right(self.corpus.starts, position) - 1
        return State(self.corpus.shards[number].states[position - self.corpus.starts[number]])

    def origin(self, position: int) -> str | None:
        """The member that a merged union has this document from."""
        origins = self.manifest.origins
        index = bisect_right(origins, position, key=lambda origin: origin.start)
        return origins[index - 1].name if index else None

    def get(self, id: str) -> Document | None:
        """The visible document or passage with this id."""
        name = whole_id(id) if self.chunked else id
        for position in chain(self._renamed.get(name, ()), self.corpus.with_id(keys_of([name])[0])):
            if (
                self.state(position) == State.VISIBLE
                and (found := self.document(position)).id == id
            ):
                return found
        return None

    def find(self, ids: list[str]) -> dict[str, list[int]]:
        """Positions by id, duplicates included. A chunked document's id finds all its passages."""
        wanted = {*ids, *map(whole_id, ids)} if self.chunked else set(ids)
        renames = [position for name in wanted for position in self._renamed.get(name, ())]
        stored = self.corpus.with_ids(np.unique(keys_of(wanted)))
        positions = np.union1d(stored, np.array(renames, np.int64))
        found: dict[str, list[int]] = {name: [] for name in ids}
        for position, document in zip(positions.tolist(), self.documents(positions), strict=True):
            names = [document.id, whole_id(document.id)] if self.chunked else [document.id]
            for name in found.keys() & names if self.state(position) != State.REMOVED else ():
                found[name].append(position)
        return found

    @cached_property
    def _renamed(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in self.ledger.renames.items():
            positions.setdefault(name, []).append(position)
        return positions


def renamed(document: Document, name: str | None, chunked: bool) -> Document:
    """A stored document under the id that the ledger gives it."""
    if name is None:
        return document
    if not chunked:
        return replace(document, id=name)
    passage = document.id.rpartition("#")[2]
    return replace(document, id=f"{name}#{passage}", meta={**document.meta, "document": name})
