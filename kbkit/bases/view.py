"""The snapshots and outside sources that a knowledge base had when opened, searched as one."""

import logging
import reprlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import OptionError, StoreError
from kbkit.execution.collector import uncollected
from kbkit.graph.graph import Graph
from kbkit.records import Document, Hit, hits_of
from kbkit.retrieval import filters
from kbkit.retrieval.bm25 import Bm25, Weighting
from kbkit.retrieval.outside import Outside, fused_by_rank, search_outside
from kbkit.retrieval.protocol import Before, Method, Where
from kbkit.retrieval.ranking import FUSION_DEPTH, Ranking, fused
from kbkit.retrieval.scope import Copies, Scope, filtered
from kbkit.store.corpus import Corpus
from kbkit.store.snapshot import Snapshot

if TYPE_CHECKING:
    from kbkit.bases.file_index import FileIndex
    from kbkit.models.encoder import Encoder

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Request:
    k: int
    where: Where | None
    before: Before
    retriever: Method
    weighting: Weighting


def checked_queries(queries: Iterable[str], k: int, where: Where | None) -> list[str]:
    if isinstance(queries, str):
        raise OptionError("search_many takes a list of queries. For one, call search")
    queries = list(queries)
    for query in queries:
        if not isinstance(query, str):
            raise OptionError(
                f"a query must be text, not {reprlib.repr(query)}. For a list, call search_many"
            )
    if not isinstance(k, int | np.integer) or k < 1:
        raise OptionError(f"k must be a whole number of at least 1, not {k!r}")
    if not (where is None or isinstance(where, Mapping)):
        raise OptionError(f'where maps fields to values, as {{"year": 2020}} does, not {where!r}')
    return queries


class _Stored(NamedTuple):
    view: View
    positions: Sequence[int]
    scores: Sequence[float]

    def kb(self, rank: int) -> str:
        return self.view.origin(self.positions[rank])

    def document(self, rank: int) -> Document:
        return self.view.document(self.positions[rank])


def is_from(hit: Hit, files: Sequence[Path]) -> bool:
    found = hit._found
    return isinstance(found, _Stored) and found.view.is_from(found.positions[hit._rank], files)


class View:
    def __init__(
        self, name: str, named: list[tuple[str, Snapshot]], outside: list[tuple[str, Outside]]
    ) -> None:
        self._name, self.named, self.outside = name, named, outside
        self._corpus = Corpus([shard for _, snapshot in named for shard in snapshot.corpus.shards])
        self.bm25 = Bm25(self._corpus)
        self._whole_scope = Scope.unfiltered(self._corpus)
        self._files: dict[Path, list[list[int]]] = {}
        self._noted: set[object] = set()
        self._starts = [0, *accumulate(len(snapshot.corpus) for _, snapshot in named)]
        self._origins: list[str] = []
        self._origin_starts: list[int] = []
        for (member, snapshot), start in zip(named, self._starts, strict=False):
            origins = snapshot.manifest.origins
            self._origins += [member, *(origin.name or member for origin in origins)]
            self._origin_starts += [start, *(start + origin.start for origin in origins)]

    @cached_property
    def graph(self) -> Graph | None:
        if not (graphs := [snapshot for _, snapshot in self.named if snapshot.graph_arrays]):
            return None
        if len(graphs) == 1:
            return Graph(graphs[0].graph_arrays)
        from kbkit.bases.graphs import united

        return united(graphs)

    @cached_property
    def _encoder(self) -> Encoder:
        from kbkit.retrieval.dense import are_alike, encoder_for

        first, *others = filter(None, (each.manifest.embedding for _, each in self.named))
        for other in others:
            if not are_alike(first, other):
                raise StoreError(
                    f"the members of {self._name} have vectors from {first.model} and from "
                    f"{other.model}, which cannot be compared. Encode all with one model"
                )
        return encoder_for(first.found_from(self.named[0][1].folder))

    @cached_property
    def _copies(self) -> Copies | None:
        found = [
            each.ledger.hidden(start)
            for (_, each), start in zip(self.named, self._starts, strict=False)
        ]
        positions, survivors = np.hstack(found)
        return Copies.of(self._corpus, positions, survivors) if len(positions) else None

    @cached_property
    def _dated_scope(self) -> Scope:
        return filtered(self._corpus, self._copies, None)

    def search(self, queries: list[str], request: Request) -> list[list[Hit]]:
        cutoffs = filters.cutoff_ordinals(request.before, len(queries))
        found = [self._search_stored(queries, cutoffs, request)] if self.named else []
        for name, source in self.outside:
            found.append(
                search_outside(
                    source, name, queries, request.k, request.where, cutoffs, request.weighting
                )
            )
            if (request.where or cutoffs.any()) and (name,) not in self._noted:
                self._noted.add((name,))
                _log.info(
                    "%s: filters keep only those of its best %s hits that have the field or a date",
                    name, f"{max(source.reach, request.k):,}",
                )  # fmt: skip
        if len(found) == 1:
            return found[0]
        return [
            fused_by_rank([each[at] for each in found], request.k) for at in range(len(queries))
        ]

    def _search_stored(
        self, queries: list[str], cutoffs: NDArray[np.int32], request: Request
    ) -> list[list[Hit]]:
        self._note_exclusions(request.where, cutoffs)
        if request.where:
            scope = filtered(self._corpus, self._copies, request.where)
        else:
            scope = self._dated_scope if cutoffs.any() else self._whole_scope
        with uncollected():
            rankings = self._rank(queries, scope, cutoffs, request)
            return [hits_of(_Stored(self, *ranking)) for ranking in rankings]

    def _rank(
        self, queries: list[str], scope: Scope, cutoffs: NDArray[np.int32], request: Request
    ) -> Iterable[Ranking]:
        k = request.k
        if request.retriever == "bm25" or not queries:
            return self.bm25.rank(queries, k, scope, cutoffs, request.weighting)
        from kbkit.retrieval.dense import nearest

        vectors = self._encoder.queries(queries)
        if request.retriever == "dense":
            return nearest(vectors, k, scope, cutoffs)
        by_terms = self.bm25.rank(queries, max(k, FUSION_DEPTH), scope, cutoffs, request.weighting)
        by_vectors = nearest(vectors, max(k, FUSION_DEPTH), scope, cutoffs)
        return [fused(both, k) for both in zip(by_terms, by_vectors, strict=True)]

    def document(self, position: int) -> Document:
        index = bisect_right(self._starts, position) - 1
        return self.named[index][1].document(position - self._starts[index])

    def files_at(self, path: Path) -> list[list[int]]:
        """For each snapshot, the numbers under which it read this file."""
        if (path := path.absolute()) not in self._files:
            self._files[path] = [index.at(path) for index in self._file_indexes]
        return self._files[path]

    @cached_property
    def _file_indexes(self) -> list[FileIndex]:
        from kbkit.bases.file_index import FileIndex

        return [FileIndex(each.provenance, each.folder) for _, each in self.named]

    def is_from(self, position: int, files: Sequence[Path]) -> bool:
        index = bisect_right(self._starts, position) - 1
        if not (numbers := [number for path in files for number in self.files_at(path)[index]]):
            return False
        spans = self.named[index][1].provenance.spans
        return bool(np.isin(spans.at(np.array([position - self._starts[index]]))[1], numbers).any())

    def origin(self, position: int) -> str:
        return self._origins[bisect_right(self._origin_starts, position) - 1]

    def _note_exclusions(self, where: Where | None, days: NDArray[np.int32]) -> None:
        """Say once why a filter leaves out documents that it says nothing about."""
        for field in (where or {}).keys() - self._noted:
            self._noted.add(field)
            known = filters.fields(self._corpus)
            if field.strip().casefold() not in {name.strip().casefold() for name in known}:
                _log.warning(
                    "%s: no document has the field %r, so none passes. Its fields are: %s",
                    self._name, field, ", ".join(known) or "none",
                )  # fmt: skip
        if days.any() and None not in self._noted:
            self._noted.add(None)
            if count := filters.undated(self._corpus, days):
                _log.warning("%s: %s undated documents are left out", self._name, f"{count:,}")
