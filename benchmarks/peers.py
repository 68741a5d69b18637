"""tantivy and bm25s at their best settings, with kbkit's stop words and stemmer, on every core."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bm25s
import msgspec
import tantivy

from benchmarks.search import tokenised
from kbkit.execution.pool import usable_cores
from kbkit.text.analyzer import STOP_WORDS


class Tantivy:
    """An index on disk that stores its text and no positions. `pairs` is for unspaced scripts."""

    def __init__(self, folder, *, pairs=False):
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        fields.add_text_field("text", stored=True, tokenizer_name="ours", index_option="freq")
        steps = tantivy.TextAnalyzerBuilder(
            tantivy.Tokenizer.ngram(2, 2) if pairs else tantivy.Tokenizer.simple()
        )
        if not pairs:
            steps = steps.filter(tantivy.Filter.lowercase())
            steps = steps.filter(tantivy.Filter.custom_stopword(list(STOP_WORDS)))
            steps = steps.filter(tantivy.Filter.stemmer("english"))
        Path(folder).mkdir(exist_ok=True)
        self.schema, self.analyzer = fields.build(), steps.build()
        self.index = tantivy.Index(self.schema, str(folder))
        self.index.register_tokenizer("ours", self.analyzer)

    def change(self, added=(), removed=()):
        writer = self.index.writer(500_000_000, usable_cores())
        for name in removed:
            writer.delete_documents_by_term("id", name)
        for each in added:
            writer.add_document(tantivy.Document(id=each.id, text=f"{each.title}\n{each.text}"))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        return self

    def search_many(self, queries, k=10):
        searcher = self.index.searcher()

        def search(query):
            terms = self.analyzer.analyze(query)
            asked = (tantivy.Query.term_query(self.schema, "text", t, "freq") for t in terms)
            either = tantivy.Query.boolean_query([(tantivy.Occur.Should, one) for one in asked])
            return searcher.search(either, k, count=False).hits

        if len(queries) == 1:
            return [search(queries[0])]
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(search, queries))

    def texts(self, found):
        searcher = self.index.searcher()
        return [searcher.doc(address)["text"] for hits in found for _, address in hits]

    def look_up(self, names):
        searcher = self.index.searcher()
        asked = (tantivy.Query.term_query(self.schema, "id", name, "basic") for name in names)
        return self.texts(searcher.search(query, 1, count=False).hits for query in asked)

    def export(self, path):
        searcher = self.index.searcher()
        hits = searcher.search(tantivy.Query.all_query(), searcher.num_docs).hits
        with Path(path).open("wb") as file:
            file.writelines(
                msgspec.json.encode(searcher.doc(at).to_dict()) + b"\n" for _, at in hits
            )


class Bm25s:
    """An index in memory, without the text."""

    def __init__(self, documents, *, pairs=False):
        self.options = {"token_pattern": r"(?=(\w\w))"} if pairs else {}
        self.index = bm25s.BM25(k1=0.9, b=0.4, method="lucene", backend="numba")
        texts = [f"{each.title} {each.text}" for each in documents]
        self.index.index(tokenised(texts, **self.options), show_progress=False)

    def search_many(self, queries, k=10):
        tokens = tokenised(queries, return_ids=False, **self.options)
        return self.index.retrieve(tokens, k=k, n_threads=usable_cores(), show_progress=False)
