"""A user's own search engine, or documents in hand, ranked as any outside source is."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import isfinite
from numbers import Real
from typing import Any

from msgspec import structs
from xxhash import xxh3_64_hexdigest

from kbkit.errors import InputError, SearchError
from kbkit.records import Document, Hit
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.outside import Results
from kbkit.retrieval.protocol import Retriever
from kbkit.sources.pieces import Rejected
from kbkit.sources.reading import read

_REACH = 1000


def name_of(part: object) -> str:
    """A user's retriever or verifier goes by its `name`, or else by that of its class."""
    return str(getattr(part, "name", None) or type(part).__name__)


@dataclass(frozen=True, slots=True)
class InHand:
    """The same documents for any query."""

    documents: Sequence[Document]
    score: float
    reach: int = 0

    def rank(self, queries: Sequence[str], k: int, weighting: Weighting) -> list[Results]:
        return [
            Results([self.score] * len(self.documents), self.documents.__getitem__) for _ in queries
        ]


@dataclass(frozen=True, slots=True)
class UserRanker:
    """Checks the shape of what a retriever gives. Its own errors pass through untouched."""

    retriever: Retriever
    reach: int = _REACH

    def rank(self, queries: Sequence[str], k: int, weighting: Weighting) -> list[Results]:
        return [self._results(query, k) for query in queries]

    def _results(self, query: str, k: int) -> Results:
        found: object = self.retriever.search(query, k)
        if isinstance(found, str | bytes | Mapping | Document) or not isinstance(found, Iterable):
            raise self._misshapen(found, "it must give a list of documents")
        items = list(islice(found, k))
        documents = list(map(self._document, items))
        scores = [_score(item, rank) for rank, item in enumerate(items, 1)]
        return Results(scores, documents.__getitem__)

    def _document(self, item: Any) -> Document:
        if isinstance(item, Hit):
            return item.document
        if isinstance(item, str):
            item = {"text": item}
        try:
            (record,) = read([item])
        except (InputError, ValueError) as error:
            raise self._misshapen(item, 'a document is a mapping with "text"') from error
        if not isinstance(record, Document):
            cause = record.cause if isinstance(record, Rejected) else "it is no document"
            raise self._misshapen(item, cause)
        return structs.replace(record, id=record.id or xxh3_64_hexdigest(record.text.encode()))

    def _misshapen(self, given: object, cause: str) -> SearchError:
        return SearchError(
            f"the retriever {name_of(self.retriever)} gave {reprlib.repr(given)}: {cause}"
        )


def _score(item: object, rank: int) -> float:
    score = item.get("score") if isinstance(item, Mapping) else getattr(item, "score", None)
    return float(score) if isinstance(score, Real) and isfinite(score) else 1 / rank
