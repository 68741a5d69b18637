"""What runs beside the JVM. Only plain values go in and out: see `java.call`.

`pyserini.search` imports torch and much else, so these are the Java classes behind it.
"""

import math
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from kbkit.errors import StoreError

_SAMPLES = 8
_SAMPLE_CHARACTERS = 2000
_MOST_CLAUSES = 1 << 20


class Stored(NamedTuple):
    """A document's stored fields. `raw` is its source record, and `contents` what was indexed."""

    id: str
    raw: str | None
    contents: str | None


class Facts(NamedTuple):
    documents: int
    rows: int
    """Deleted documents included."""
    version: str
    samples: list[Stored]


class _Index(NamedTuple):
    searcher: Any
    reader: Any
    fields: Any


_indexes: dict[str, _Index] = {}
_writers: dict[str, Any] = {}


@cache
def _java(name: str) -> Any:
    from pyserini.pyclass import autoclass

    return autoclass(name)


def _stored(document: Any) -> Stored:
    raw = document.get("raw")
    is_record = raw and raw.lstrip().startswith("{")
    return Stored(document.get("id") or "", raw, None if is_record else document.get("contents"))


def _list(items: Sequence[str]) -> Any:
    listed = _java("java.util.ArrayList")(len(items))
    for item in items:
        listed.add(item)
    return listed


def open_index(key: str, folder: str) -> Facts:
    _java("org.apache.lucene.search.IndexSearcher").setMaxClauseCount(_MOST_CLAUSES)
    reader = _java("io.anserini.index.IndexReaderUtils").getReader(folder)
    if reader.numDocs() and not (reader.getDocCount("contents") and reader.getDocCount("id")):
        raise StoreError(
            f"{folder} is not an index of text as Pyserini writes them, with the fields id and "
            "contents"
        )
    fields = _java("java.util.HashMap")()
    for name in ("contents", "title"):
        if reader.getDocCount(name):
            fields.put(name, _java("java.lang.Float")(1.0))
    _indexes[key] = _Index(_java("io.anserini.search.SimpleSearcher")(folder), reader, fields)
    rows = reader.maxDoc()
    places = sorted({rows * number // _SAMPLES for number in range(_SAMPLES if rows else 0)})
    samples = [each for place in places for each in read(key, place, place + 1)]
    return Facts(reader.numDocs(), rows, reader.toString(), samples)


def close_index(key: str) -> None:
    if index := _indexes.pop(key, None):
        index.searcher.close()
        index.reader.close()


def _terms(analyzer: Any, text: str) -> list[str]:
    return list(_java("io.anserini.analysis.AnalyzerUtils").analyze(analyzer, text).toArray())


def _frequency(index: _Index, term: str) -> int:
    return int(index.reader.docFreq(_java("org.apache.lucene.index.Term")("contents", term)))


def match_analyzer(key: str, texts: list[str]) -> None:
    """An index does not record its analyzer. It is the one whose terms for these texts it has."""
    index = _indexes[key]
    text = " ".join(each[:_SAMPLE_CHARACTERS] for each in texts)

    def share(analyzer: Any) -> float:
        terms = set(_terms(analyzer, text))
        return sum(_frequency(index, term) > 0 for term in terms) / max(1, len(terms))

    if (usual := share(index.searcher.get_analyzer())) > 0.95:
        return
    english = _java("io.anserini.analysis.DefaultEnglishAnalyzer")
    languages = _java("io.anserini.analysis.AnalyzerMap")
    others = [english.fromArguments(stemmer, False, None) for stemmer in ("krovetz", "none")]
    others += map(languages.getLanguageSpecificAnalyzer, languages.analyzerMap.keySet().toArray())
    others.append(_java("org.apache.lucene.analysis.core.WhitespaceAnalyzer")())
    best = max(others, key=share)
    if share(best) > max(usual, 0.9):
        index.searcher.set_analyzer(best)


def search(
    key: str, queries: Sequence[str], k: int, k1: float, b: float, threads: int
) -> list[list[tuple[float, Stored]]]:
    searcher, _, fields = _indexes[key]
    searcher.set_bm25(k1, b)
    names = list(map(str, range(len(queries))))
    if fields.size() > 1:
        found = searcher.batch_search_fields(_list(queries), _list(names), k, threads, fields)
    else:
        found = searcher.batch_search(_list(queries), _list(names), k, threads)
    return [[(hit.score, _stored(hit.lucene_document)) for hit in found.get(n)] for n in names]


def idf(key: str, terms: Sequence[str]) -> list[float]:
    index = _indexes[key]
    total, analyzer = index.reader.numDocs(), index.searcher.get_analyzer()

    def frequency(term: str) -> int:
        own = (_frequency(index, each) for each in _terms(analyzer, term))
        return min(total, _frequency(index, term) or min(own, default=total))

    return [math.log1p((total - n + 0.5) / (n + 0.5)) for n in map(frequency, terms)]


def get(key: str, id: str) -> Stored | None:
    document = _indexes[key].searcher.doc_by_field("id", id)
    return None if document is None else _stored(document)


def read(key: str, start: int, end: int) -> list[Stored]:
    reader = _indexes[key].reader
    live, fields = (
        _java("org.apache.lucene.index.MultiBits").getLiveDocs(reader),
        reader.storedFields(),
    )
    rows = (row for row in range(start, end) if live is None or live.get(row))
    return [_stored(fields.document(row)) for row in rows]


def check(key: str) -> None:
    for leaf in _indexes[key].reader.leaves().toArray():
        leaf.reader().checkIntegrity()


def start_index(folder: str, threads: int) -> None:
    words = ["-collection", "JsonCollection", "-input", "", "-storeRaw", "-threads", str(threads)]
    _writers[folder] = _java("io.anserini.index.SimpleIndexer")([*words, "-index", folder])


def add_records(folder: str, records: list[str]) -> int:
    """How many of them were indexed."""
    return int(_writers[folder].addRawDocuments(records))


def finish_index(folder: str) -> None:
    if writer := _writers.pop(folder, None):
        writer.close(False)


def prebuilt_entry(name: str) -> dict[str, Any]:
    """What Pyserini's list says of a prebuilt index of plain terms. It reads the list online."""
    from pyserini.prebuilt_index_info import TF_INDEX_INFO

    if name in TF_INDEX_INFO:
        return dict(TF_INDEX_INFO[name])
    close = get_close_matches(name, list(TF_INDEX_INFO))
    hint = f". Its nearest names are {', '.join(close)}" if close else ""
    raise StoreError(f"Pyserini has no prebuilt BM25 index named {name!r}{hint}")
