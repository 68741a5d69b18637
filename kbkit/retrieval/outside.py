"""Sources that rank documents themselves: a Lucene index, or a web search service."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Document, Hit, hits_of
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.protocol import Where, accepted
from kbkit.store.facets import FacetWriter, facet
from kbkit.text.keys import keys_of

_DEEPENING = 8


class Results(NamedTuple):
    """Best first. `document` takes a place among the scores."""

    scores: Sequence[float]
    document: Callable[[int], Document]


class Ranker(Protocol):
    @property
    def reach(self) -> int:
        """How far down a ranking it is worth looking for documents that pass a filter."""
        ...

    def rank(self, queries: Sequence[str], k: int, weighting: Weighting) -> list[Results]: ...


class Outside(Ranker, Protocol):
    @property
    def kind(self) -> Literal["lucene", "web"]: ...

    @property
    def source(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def count(self) -> int:
        """Documents that are kept on this machine."""
        ...

    @property
    def size(self) -> int:
        """Their bytes on disk."""
        ...

    def idf(self, terms: Sequence[str]) -> list[float]: ...

    def get(self, id: str) -> Document | None: ...

    def documents(self) -> Iterator[Document]: ...

    def check(self) -> None:
        """Raise if it is damaged."""
        ...


@dataclass(frozen=True, slots=True)
class _Listed:
    scores: Sequence[float]
    names: Sequence[str]
    load: Callable[[int], Document]

    def kb(self, rank: int) -> str:
        return self.names[rank]

    def document(self, rank: int) -> Document:
        return self.load(rank)


def search_outside(
    source: Ranker,
    name: str,
    queries: Sequence[str],
    k: int,
    where: Where | None,
    cutoffs: NDArray[np.int32],
    weighting: Weighting,
) -> list[list[Hit]]:
    """The source knows nothing of filters, so it is asked for more until enough hits pass."""
    found: list[list[Hit]] = [[] for _ in queries]
    lacking, depth = list(range(len(queries))), k
    while lacking:
        ranked = source.rank([queries[at] for at in lacking], depth, weighting)
        for at, (scores, document) in zip(lacking, ranked, strict=True):
            hits = hits_of(_Listed(scores, [name] * len(scores), document))
            found[at] = _passing(hits, where, int(cutoffs[at]))[:k]
        lacking = [
            at
            for at, results in zip(lacking, ranked, strict=True)
            if len(found[at]) < k and len(results.scores) == depth < source.reach
        ]
        depth = min(depth * _DEEPENING, source.reach)
    return found


def _passing(hits: list[Hit], where: Where | None, cutoff: int) -> list[Hit]:
    if not hits or not (where or cutoff):
        return hits
    writer = FacetWriter()
    writer.add([hit.meta for hit in hits])
    columns = writer.finish()
    places = np.arange(len(hits))
    if cutoff:
        places = np.flatnonzero(columns["days"][1] < cutoff)
    for field, wanted in (where or {}).items():
        keys = keys_of(facet(field, value) for value in accepted(wanted))
        matching = np.isin(columns["facet_keys"], keys)
        places = np.intersect1d(places, columns["facet_rows"][matching])
    return [hits[place] for place in places.tolist()]


def fused_by_rank(rankings: Sequence[list[Hit]], k: int) -> list[Hit]:
    """Rankings whose scores cannot be compared, taken in turn. A hit scores 1 over its rank."""
    ranked = [(rank, hit) for hits in rankings for rank, hit in enumerate(hits, 1)]
    best = sorted(ranked, key=itemgetter(0))[:k]
    scores, names = [1 / rank for rank, _ in best], [hit.kb for _, hit in best]
    return hits_of(_Listed(scores, names, lambda place: best[place][1].document))
