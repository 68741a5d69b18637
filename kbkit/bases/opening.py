"""An open knowledge base: one snapshot, or a union's members side by side."""

import logging
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate, repeat
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from kbkit.bases.summary import Info, summarise
from kbkit.errors import NotFoundError, OptionError, StoreError
from kbkit.execution.collector import uncollected
from kbkit.records import Document, Hit
from kbkit.retrieval import filters
from kbkit.retrieval.bm25 import Bm25, Ranking, Scope, Weighting
from kbkit.retrieval.protocol import Before, Where
from kbkit.store.manifest import Manifest, is_base
from kbkit.store.shard import State
from kbkit.store.shelf import Shelf
from kbkit.store.snapshot import Snapshot, open_committed
from kbkit.store.writer import name_of

_log = logging.getLogger(__name__)


class _View:
    """The snapshots that a knowledge base had when it was opened, searched as one."""

    def __init__(self, named: list[tuple[str, Snapshot]]) -> None:
        self.named = named
        self.shelf = Shelf([shard for _, snapshot in named for shard in snapshot.shelf.shards])
        self.bm25 = Bm25(self.shelf)
        self._starts = [0, *accumulate(len(snapshot.shelf) for _, snapshot in named)]
        self._origins: list[str] = []
        self._origin_starts: list[int] = []
        for (name, snapshot), start in zip(named, self._starts, strict=False):
            origins = snapshot.manifest.origins
            self._origins += [name, *(origin.name or name for origin in origins)]
            self._origin_starts += [start, *(start + origin.start for origin in origins)]

    def document(self, position: int) -> Document:
        index = bisect_right(self._starts, position) - 1
        return self.named[index][1].document(position - self._starts[index])

    def hits(self, ranking: Ranking) -> list[Hit]:
        origins: Iterable[str] = repeat(self._origins[0])
        if len(self._origins) > 1:
            starts = self._origin_starts
            origins = [self._origins[bisect_right(starts, at) - 1] for at in ranking.positions]
        return list(map(Hit, origins, ranking.scores, repeat(self.document), ranking.positions))


class KnowledgeBase:
    """A knowledge base as it stood when opened. Writes to its folder show after `refresh()`."""

    def __init__(self, path: Path, *, _within: tuple[Path, ...] = ()) -> None:
        self.path = path.absolute()
        self.name = name_of(path)
        self._within = _within
        self._noted: set[object] = set()
        self._load(path)

    def refresh(self) -> None:
        """Move on to the latest committed state."""
        self._load(self.path)

    def _load(self, path: Path) -> None:
        def opened(manifest: Manifest) -> tuple[Manifest, Snapshot | None]:
            return manifest, Snapshot(path, manifest) if manifest.kind == "text" else None

        manifest, snapshot = open_committed(path, opened)
        leaves = [] if snapshot else open_members(path, manifest.members, self._within)
        named = [(leaf.name, each) for leaf in leaves for _, each in leaf.snapshots]
        self._view = _View([(self.name, snapshot)] if snapshot else named)
        self._manifest, self._leaves = manifest, leaves
        states = [manifest, *(leaf.version for leaf in leaves)]
        self.version = xxh3_64_hexdigest(msgspec.json.encode(states))

    @property
    def members(self) -> Sequence["KnowledgeBase"]:
        """What a union points at, nested unions unfolded. Anything else is its own one member."""
        return self._leaves or [self]

    @property
    def snapshots(self) -> list[tuple[str, Snapshot]]:
        return self._view.named

    def info(self) -> Info:
        members = [leaf.name for leaf in self._leaves]
        snapshots = [snapshot for _, snapshot in self.snapshots]
        return summarise(self.name, self.version, self._manifest, members, snapshots)

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.name!r}: {len(self):,} documents>"

    def __len__(self) -> int:
        return sum(snapshot.count(State.VISIBLE) for _, snapshot in self.snapshots)

    def __iter__(self) -> Iterator[Document]:
        """The documents in the order in which they were added."""
        return (document for _, snapshot in self.snapshots for _, document in snapshot.visible())

    def get(self, id: str) -> Document | None:
        """The document with this id. In a union, the first member that has one answers."""
        for _, snapshot in self.snapshots:
            for position in snapshot.find([id])[id]:
                document = snapshot.document(position)
                if document.id == id and snapshot.state(position) == State.VISIBLE:
                    return document
        return None

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and self.get(id) is not None

    def __getitem__(self, id: str) -> Document:
        if (document := self.get(str(id))) is None:
            raise NotFoundError(f"{self.name} has no document with the id {id!r}")
        return document

    def idf(self, terms: Sequence[str]) -> list[float]:
        return self._view.bm25.idf(terms)

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        where: Where | None = None,
        before: date | str | None = None,
        weighting: Weighting | None = None,
    ) -> list[Hit]:
        """The `k` best documents for a query, which is plain text. Only real matches count."""
        return self.search_many([query], k, where=where, before=before, weighting=weighting)[0]

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        where: Where | None = None,
        before: Before = None,
        weighting: Weighting | None = None,
    ) -> list[list[Hit]]:
        """As `search`, for many queries on every core. `before` may give a date for each."""
        if isinstance(queries, str):
            raise OptionError("search_many takes a list of queries. For one, call search")
        if k < 1:
            raise OptionError(f"k must be at least 1, not {k}")
        view, queries = self._view, list(queries)
        cutoffs = filters.cutoff_ordinals(before, len(queries))
        self._note_exclusions(view.shelf, where, cutoffs)
        scope = Scope([filters.hidden_rows(shard, where) for shard in view.shelf.shards], cutoffs)
        with uncollected():
            return list(map(view.hits, view.bm25.rank(queries, k, scope, weighting or Weighting())))

    def _note_exclusions(self, shelf: Shelf, where: Where | None, days: NDArray[np.int32]) -> None:
        """Say once why a filter leaves out documents that it says nothing about."""
        for field in (where or {}).keys() - self._noted:
            self._noted.add(field)
            known = filters.fields(shelf)
            if field.strip().casefold() not in {name.strip().casefold() for name in known}:
                _log.warning(
                    "%s: no document has the field %r, so none passes. Its fields are: %s",
                    self.name, field, ", ".join(known) or "none",
                )  # fmt: skip
        if days.any() and date not in self._noted:
            self._noted.add(date)
            if count := filters.undated(shelf, days):
                _log.warning("%s: %s undated documents are left out", self.name, f"{count:,}")


def open_base(path: str | os.PathLike[str]) -> KnowledgeBase:
    return KnowledgeBase(Path(path))


def open_members(
    union: Path, members: Sequence[str], within: tuple[Path, ...] = ()
) -> list[KnowledgeBase]:
    """The distinct knowledge bases under a union, in order, each with a name of its own."""
    here = union.resolve()
    leaves: dict[Path, KnowledgeBase] = {}
    for member in members:
        path = Path(os.path.normpath(here / member))
        if path.resolve() in (here, *within):
            raise StoreError(f"the union {union} would contain itself, through {path}")
        if not is_base(path):
            raise StoreError(
                f"the union {union} needs its member at {path}, which is gone. Move it back, or "
                "point to its new place with `kbkit union --force`"
            )
        for leaf in KnowledgeBase(path, _within=(here, *within)).members:
            leaves.setdefault(leaf.path.resolve(), leaf)
    names = [name_of(leaf.path) for leaf in leaves.values()]
    for leaf, name in zip(leaves.values(), names, strict=True):
        if names.count(name) > 1:
            leaf.name = os.path.relpath(leaf.path, here.parent)
            leaf.refresh()
    return list(leaves.values())
