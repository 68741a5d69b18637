"""One committed state of a knowledge base, which later writes cannot disturb."""

import errno
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import DamagedError, StoreError
from kbkit.records import Document
from kbkit.store.arrays import map_arrays
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ids import canonical, forms, lookup_keys, renamed, whole_id
from kbkit.store.ledger import Ledger
from kbkit.store.manifest import MANIFEST, Manifest, read_manifest
from kbkit.store.parts import damaged, fault
from kbkit.store.provenance import Provenance
from kbkit.store.shard import Shard, State
from kbkit.text.keys import keys_of


def open_committed[Opened](folder: Path, opener: Callable[[Manifest], Opened]) -> Opened:
    """Call `opener` on the manifest, once its files are known to be there at their full size."""
    while True:
        commit, manifest = _last_commit(folder), read_manifest(folder)
        try:
            for owner, part in manifest.parts():
                if cause := fault(folder, part):  # Reading a mapped file past its end is fatal.
                    raise damaged(f"{owner} of {folder}", cause)
            return opener(manifest)
        except DamagedError, FileNotFoundError:
            if _last_commit(folder) == commit:  # Else a writer has cleaned up meanwhile.
                raise
        except OSError as error:
            if error.errno != errno.EMFILE:
                raise
            raise StoreError(
                f"{folder} has {len(manifest.shards):,} shards, more than this process may hold "
                "open. Raise the limit with `ulimit -n`, and make fewer with `kbkit shard`"
            ) from error


def _last_commit(folder: Path) -> tuple[int, int] | None:
    """Tells two commits apart, even if they wrote the same manifest."""
    with suppress(OSError):
        status = (folder / MANIFEST).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def allow_open_files(shards: int) -> None:
    """A shard holds a file open, and the usual soft limit is as low as 256."""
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
        self._provenance = map_arrays(folder, manifest.provenance) if manifest.provenance else {}
        self.graph_arrays = map_arrays(folder, manifest.graph) if manifest.graph else {}

    @cached_property
    def provenance(self) -> Provenance:
        if self._provenance:
            return Provenance.of(self._provenance)
        from kbkit.store.format1 import derived_provenance

        return derived_provenance(self.folder, self.manifest, self.corpus)

    def are_passages(self, positions: Positions) -> NDArray[np.bool_]:
        if self.manifest.settings.chunk or not len(positions):
            return np.ones(len(positions), bool)
        return self.corpus.column("passages", positions).astype(bool)

    def count(self, *states: State) -> int:
        return sum(int(shard.counts[state]) for shard in self.corpus.shards for state in states)

    def document(self, position: int) -> Document:
        return self._named(position, self.corpus.document(position))

    def documents(self, positions: Positions) -> Iterator[Document]:
        stored = self.corpus.documents(positions)
        if not self.ledger.renames:
            return stored
        return map(self._named, positions.tolist(), stored, strict=True)

    def _named(self, position: int, stored: Document) -> Document:
        if (name := self.ledger.renames.get(position)) is None:
            return stored
        return renamed(stored, name, self.are_passages(np.array([position]))[0])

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

    def get(self, id: str, *, hidden: bool = False) -> Document | None:
        """The visible document or passage with this id, or failing that a hidden duplicate."""
        wanted, duplicate = canonical(id), None
        for position in self._listed_as(id):
            state = self.state(position)
            if state == State.VISIBLE or (hidden and state != State.REMOVED):
                found = self.document(position)
                if canonical(found.id) == wanted:
                    if state == State.VISIBLE:
                        return found
                    duplicate = duplicate or found
        return duplicate

    def _listed_as(self, id: str) -> Iterator[int]:
        for name in (whole_id(id), id) if "#" in id else (id,):
            yield from self._renamed.get(canonical(name), ())
            for form in forms(name):
                yield from self.corpus.with_id(keys_of([form])[0])

    def find(self, ids: list[str]) -> dict[str, list[int]]:
        """Positions by id, duplicates included. A document's id finds all its passages."""
        wanted = {*ids, *map(whole_id, ids)}
        renames = [at for name in wanted for at in self._renamed.get(canonical(name), ())]
        stored = self.corpus.with_ids(np.sort(lookup_keys(wanted)))
        positions = np.union1d(stored, np.array(renames, np.int64))
        found: dict[str, list[int]] = {canonical(id): [] for id in ids}
        for position, document, is_passage in zip(
            positions.tolist(), self.documents(positions), self.are_passages(positions), strict=True
        ):
            id = canonical(document.id)
            if self.state(position) != State.REMOVED:
                for name in filter(found.__contains__, [id, whole_id(id)] if is_passage else [id]):
                    found[name].append(position)
        return {id: found[canonical(id)] for id in ids}

    @cached_property
    def _renamed(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in self.ledger.renames.items():
            positions.setdefault(canonical(name), []).append(position)
        return positions
