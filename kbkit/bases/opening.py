"""An open knowledge base: one snapshot, one outside source, or a union's members side by side."""

import os
import threading
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import get_args

import msgspec
from xxhash import xxh3_64_hexdigest

from kbkit.bases.external import open_lucene, open_web
from kbkit.bases.summary import Info, summarise, with_outside
from kbkit.bases.view import Request, View, checked_queries, is_from
from kbkit.errors import NotFoundError, OptionError, StoreError
from kbkit.graph.graph import Graph
from kbkit.records import Document, Hit
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.outside import Outside
from kbkit.retrieval.protocol import Before, Method, Where
from kbkit.store.manifest import PREBUILT, Manifest, is_base, is_lucene, is_prebuilt
from kbkit.store.shard import State
from kbkit.store.snapshot import Snapshot, open_committed
from kbkit.store.writer import name_of

_KINDS = {"lucene": "Lucene index", "web": "web search"}
_refreshing = threading.RLock()


class KnowledgeBase:
    """A knowledge base as it stood when opened. Writes to its folder show after `refresh()`."""

    def __init__(self, path: Path, *, _within: tuple[Path, ...] = ()) -> None:
        self.path = path if is_prebuilt(path) else path.absolute()
        self.name = _name(path)
        self._within = _within
        self.method: Method | None = None
        """How `using` said to search it, if it did."""
        self._load(path)

    def refresh(self) -> None:
        """Move on to the latest committed state."""
        with _refreshing:  # Or a slower thread could put an older state back.
            self._load(self.path)

    def _load(self, path: Path) -> None:
        def opened(manifest: Manifest) -> tuple[Manifest, Snapshot | None]:
            is_stored = manifest.kind in ("text", "graph")
            return manifest, Snapshot(path, manifest) if is_stored else None

        # A union may be a stranger's, so opening one starts no download.
        lucene = open_lucene(path, fetch=not self._within)
        manifest, snapshot = (Manifest(), None) if lucene else open_committed(path, opened)
        source = lucene or open_web(manifest)
        leaves = [] if snapshot or source else open_members(path, manifest.members, self._within)
        for leaf in leaves:
            leaf.method = self.method
        named = [(leaf.name, each) for leaf in leaves for _, each in leaf.snapshots]
        outside = [(leaf.name, each) for leaf in leaves for _, each in leaf.outside]
        self._view = View(
            self.name,
            [(self.name, snapshot)] if snapshot else named,
            [(self.name, source)] if source else outside,
        )
        self.kind: str = source.kind if source else manifest.kind
        self._manifest, self._leaves = manifest, leaves
        states = [
            source.version if source else manifest.version(),
            *(leaf.version for leaf in leaves),
        ]
        self.version: str = xxh3_64_hexdigest(msgspec.json.encode(states))

    @property
    def members(self) -> Sequence[KnowledgeBase]:
        """What a union points at, nested unions unfolded. Anything else is its own one member."""
        return self._leaves or [self]

    @property
    def snapshots(self) -> list[tuple[str, Snapshot]]:
        return self._view.named

    @property
    def outside(self) -> list[tuple[str, Outside]]:
        """The Lucene indexes and web searches among its members, which have no snapshots."""
        return self._view.outside

    def stored(self, purpose: str) -> list[tuple[str, Snapshot]]:
        """The snapshots, for a purpose that would be wrong to serve without all the members."""
        for name, source in self.outside:
            raise StoreError(
                f"{name} is a {_KINDS[source.kind]}, and only knowledge bases from `kbkit build` "
                f"can {purpose}"
            )
        return self.snapshots

    @property
    def graph(self) -> Graph:
        """The concepts and edges of a graph, or of the graphs in a union."""
        if self._view.graph is None:
            raise StoreError(
                f"{self.name} is not a graph. Build one from ConceptNet's assertions, or from a "
                "table with the columns head, relation and tail"
            )
        return self._view.graph

    @property
    def has_vectors(self) -> bool:
        """Whether dense and hybrid retrieval can search it."""
        stored = [snapshot.manifest.embedding for _, snapshot in self.snapshots]
        return bool(stored) and all(stored) and all(s.kind != "lucene" for _, s in self.outside)

    def has_source(self, path: str | os.PathLike[str]) -> bool:
        """Whether documents were read from this file."""
        return any(self._view.files_at(Path(path)))

    def is_from(self, hit: Hit, files: Sequence[Path]) -> bool:
        """Whether a hit was read from one of these files. Those of a union's members count too."""
        return is_from(hit, files)

    def using(self, retriever: Method) -> KnowledgeBase:
        """The same snapshot, searched this way unless a call says otherwise."""
        self._check(retriever)
        other = copy(self)
        other.method = retriever
        other._leaves = [leaf.using(retriever) for leaf in self._leaves]
        return other

    def _check(self, retriever: Method) -> None:
        if retriever not in get_args(Method):
            raise OptionError(f"retriever must be bm25, dense or hybrid, not {retriever!r}")
        for name, snapshot in self.snapshots if retriever != "bm25" else ():
            if not snapshot.manifest.embedding:
                raise StoreError(
                    f"{name} has no vectors, which {retriever} retrieval needs. "
                    f"Add them with `kbkit encode {snapshot.folder}`"
                )
        for name, source in self.outside if retriever != "bm25" else ():
            if source.kind == "lucene":
                raise StoreError(f"{name} is a Lucene index, which only bm25 retrieval can search")

    def info(self) -> Info:
        members = [leaf.name for leaf in self._leaves]
        snapshots = [snapshot for _, snapshot in self.snapshots]
        info = summarise(
            self.name, self.version, self._manifest, members, snapshots, self._view.graph
        )
        return with_outside(info, self.kind, [source for _, source in self.outside])

    def __repr__(self) -> str:
        return f"<KnowledgeBase {self.name!r}: {len(self):,} documents>"

    def __len__(self) -> int:
        stored = sum(snapshot.count(State.VISIBLE) for _, snapshot in self.snapshots)
        return stored + sum(source.count for _, source in self.outside)

    def __iter__(self) -> Iterator[Document]:
        """The documents in the order in which they were added."""
        parts: list[Iterator[Document]] = []
        for member in self.members:
            parts += [map(itemgetter(1), snapshot.visible()) for _, snapshot in member.snapshots]
            parts += [source.documents() for _, source in member.outside]
        return chain.from_iterable(parts)

    def get(self, id: str | int, *, hidden: bool = False) -> Document | None:
        """The document with this id, which with `hidden` may be a hidden duplicate.

        In a union, the first member that has one answers.
        """
        id = str(id)
        if self._leaves:
            return next(filter(None, (leaf.get(id, hidden=hidden) for leaf in self._leaves)), None)
        for _, source in self.outside:
            return source.get(id)
        return self.snapshots[0][1].get(id, hidden=hidden) if self.snapshots else None

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str | int) and self.get(id) is not None

    def __getitem__(self, id: str | int) -> Document:
        if (document := self.get(id)) is None:
            raise NotFoundError(f"{self.name} has no document with the id {id!r}")
        return document

    def idf(self, terms: Sequence[str]) -> list[float]:
        source = self.outside[0][1] if self.outside and not self.snapshots else self._view.bm25
        return source.idf(terms)

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        where: Where | None = None,
        before: date | str | None = None,
        retriever: Method | None = None,
        weighting: Weighting | None = None,
    ) -> list[Hit]:
        """The `k` best documents for a query, which is plain text. Only real matches count."""
        return self.search_many(
            [query], k, where=where, before=before, retriever=retriever, weighting=weighting
        )[0]

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        where: Where | None = None,
        before: Before = None,
        retriever: Method | None = None,
        weighting: Weighting | None = None,
    ) -> list[list[Hit]]:
        """As `search`, for many queries on every core. `before` may give a date for each."""
        queries = checked_queries(queries, k, where)
        self._check(retriever := retriever or self.method or "bm25")
        request = Request(int(k), where, before, retriever, weighting or Weighting())
        return self._view.search(queries, request)


def _name(path: Path) -> str:
    return str(path).removeprefix(PREBUILT) if is_prebuilt(path) else name_of(path)


def open_base(path: str | os.PathLike[str]) -> KnowledgeBase:
    return KnowledgeBase(Path(path))


def open_members(
    union: Path, members: Sequence[str], within: tuple[Path, ...] = ()
) -> list[KnowledgeBase]:
    """The distinct knowledge bases under a union, in order, each with a name of its own."""
    here = union.resolve()
    leaves: dict[Path, KnowledgeBase] = {}
    for member in members:
        path = Path(member if member.startswith(PREBUILT) else os.path.normpath(here / member))
        if path.resolve() in (here, *within):
            raise StoreError(f"the union {union} would contain itself, through {path}")
        if not (is_base(path) or is_lucene(path) or is_prebuilt(path)):
            raise StoreError(
                f"the union {union} needs its member at {path}, which is gone. Move it back, or "
                "point to its new place with `kbkit union --force`"
            )
        for leaf in KnowledgeBase(path, _within=(here, *within)).members:
            leaves.setdefault(leaf.path.resolve(), leaf)
    names = [_name(leaf.path) for leaf in leaves.values()]
    for leaf, name in zip(leaves.values(), names, strict=True):
        if names.count(name) > 1 and not is_prebuilt(leaf.path):
            leaf.name = os.path.relpath(leaf.path, here.parent)
            leaf.refresh()
    return list(leaves.values())
