"""An open Lucene index, whose stored records are read as documents."""

import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

import msgspec

from kbkit.errors import DamagedError, KbkitError, StoreError
from kbkit.execution.pool import usable_cores
from kbkit.records import Document
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.lucene import anserini, java
from kbkit.retrieval.lucene.anserini import Stored
from kbkit.retrieval.outside import Results
from kbkit.sources import layouts
from kbkit.sources.markup import plain_text
from kbkit.sources.pieces import ReadOptions

_RECORDS_AT_ONCE = 4096

_abandoned: list[str] = []
"""Indexes to close when the next one opens. A finaliser must not wait for another process."""


class LuceneIndex:
    kind: Final = "lucene"
    reach = 2000

    def __init__(self, folder: Path) -> None:
        self.source, self._key = str(folder.absolute()), uuid.uuid4().hex
        while _abandoned:
            java.call("close a Lucene index", anserini.close_index, _abandoned.pop())
        self.count, self._rows, self.version, samples = self._call(anserini.open_index, self.source)
        weakref.finalize(self, _abandoned.append, self._key)
        self.size = sum(path.stat().st_size for path in folder.iterdir() if path.is_file())
        texts = [self._document(each).text for each in samples]
        self._call(anserini.match_analyzer, texts)
        self._rarities: dict[str, float] = {}

    def _call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        return java.call(f"read the Lucene index {self.source}", function, self._key, *arguments)

    def _document(self, stored: Stored) -> Document:
        if stored.raw is None and stored.contents is None:
            raise StoreError(
                f"the Lucene index {self.source} stores no text, so it has no evidence to quote. "
                "Index the collection again with --storeRaw, or give it to `kbkit build`. Of "
                "prebuilt indexes, choose one that is not slim"
            )
        return as_document(stored)

    def rank(self, queries: Sequence[str], k: int, weighting: Weighting) -> list[Results]:
        k = max(1, min(k, self.count))
        size, ranked = max(1, _RECORDS_AT_ONCE // k), []
        for start in range(0, len(queries), size):
            batch = [query.encode(errors="replace").decode() for query in queries[start:][:size]]
            ranked += self._call(
                anserini.search, batch, k, weighting.k1, weighting.b, usable_cores()
            )
        return list(map(self._results, ranked))

    def _results(self, hits: list[tuple[float, Stored]]) -> Results:
        return Results([score for score, _ in hits], lambda place: self._document(hits[place][1]))

    def idf(self, terms: Sequence[str]) -> list[float]:
        if unknown := [term for term in terms if term not in self._rarities]:
            self._rarities.update(zip(unknown, self._call(anserini.idf, unknown), strict=True))
        return [self._rarities[term] for term in terms]

    def get(self, id: str) -> Document | None:
        stored = self._call(anserini.get, id)
        return None if stored is None else self._document(stored)

    def documents(self) -> Iterator[Document]:
        for start in range(0, self._rows, _RECORDS_AT_ONCE):
            end = min(start + _RECORDS_AT_ONCE, self._rows)
            yield from map(self._document, self._call(anserini.read, start, end))

    def check(self) -> None:
        try:
            self._call(anserini.check)
        except KbkitError as error:
            raise DamagedError(f"{error}. Restore it from a copy, or build it again") from error


def as_document(stored: Stored) -> Document:
    """A JSON record is read as `build` would read it. Anything else is text, maybe with markup."""
    fields: dict[str, Any] = {"contents": stored.contents or plain_text(stored.raw or "")}
    with suppress(msgspec.DecodeError, RecursionError):
        fields = msgspec.json.decode(stored.raw or "", type=dict[str, Any])
    title, contents = fields.get("title"), fields.get("contents")
    if isinstance(title, str) and isinstance(contents, str):
        fields["contents"] = contents.removeprefix(f"{title}\n") if title else contents
    options = ReadOptions(format="plain" if "title" in fields else None)
    named = fields if "_id" in fields or "docid" in fields else {"id": stored.id, **fields}
    record = next(layouts.documents([(1, named)], "", options), None)
    if isinstance(record, Document):
        return Document(stored.id, record.title, record.text, record.meta)
    texts = (value for value in fields.values() if isinstance(value, str) and value != stored.id)
    return Document(stored.id, "", "\n".join(texts))
