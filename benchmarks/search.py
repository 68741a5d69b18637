"""BM25 `search_many` against bm25s with its numba backend, and nDCG@10 on BEIR SciFact.

    python -m benchmarks.search DATA PASSAGES.jsonl [--keep FOLDER]

Both sides get the same stop words, stemmer, k1, b and cores, and both analyse the queries inside
the timed span. `--keep` stores the two indexes for the next run.
"""

import argparse
import csv
import math
import random
import tempfile
from pathlib import Path

import bm25s
import msgspec
import Stemmer

import kbkit
from benchmarks.measure import best_of
from kbkit.execution.pool import usable_cores
from kbkit.sources.claims import read_claims
from kbkit.text.analyzer import STOP_WORDS

CLAIM_SETS = [
    "fever/dev.jsonl",
    "fool-me-twice/dev.jsonl",
    "climate-fever/dev.jsonl",
    "creak/dev.json",
]


def tokenised(texts, **options):
    return bm25s.tokenize(
        texts,
        stopwords=list(STOP_WORDS),
        stemmer=Stemmer.Stemmer("english"),
        show_progress=False,
        **options,
    )


def bm25s_index(passages, folder):
    if not folder.exists():
        with passages.open("rb") as lines:
            texts = [f"{r['title']} {r['text']}" for r in map(msgspec.json.decode, lines)]
        index = bm25s.BM25(k1=0.9, b=0.4, method="lucene", backend="numba")
        index.index(tokenised(texts), show_progress=False)
        index.save(folder)
    return bm25s.BM25.load(folder)


def sample_claims(data):
    sets = [read_claims(data / "claims" / name).claims for name in CLAIM_SETS]
    return [claim.text for claims in sets for claim in random.Random(0).sample(claims, 250)]


def speed(data, passages, work):
    queries = sample_claims(data)
    peer = bm25s_index(passages, work / "bm25s")
    kb = kbkit.open(work / "kb") if (work / "kb").exists() else kbkit.build(work / "kb", passages)

    def peer_search(batch, k):
        tokens = tokenised(batch, return_ids=False)
        return peer.retrieve(tokens, k=k, n_threads=usable_cores(), show_progress=False)

    for label, size, k in [
        ("1,000 at once", 1000, 10),
        ("one at a time", 1, 10),
        ("k = 1,000", 1000, 1000),
    ]:
        batches = [queries[start : start + size] for start in range(0, len(queries), size)]
        theirs, ours = (
            len(queries) / best_of(4, lambda f=find, b=batches, k=k: [f(each, k) for each in b])
            for find in (peer_search, kb.search_many)
        )
        print(f"{label:14} bm25s {theirs:7,.0f}/s  kbkit {ours:7,.0f}/s  {ours / theirs:.2f}x")


def scifact_ndcg(data, search):
    """Mean nDCG@10 over BEIR's test queries. `search` maps queries to lists of hits."""
    relevant = {}
    with (data / "beir-scifact/qrels-test.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            relevant.setdefault(row["query-id"], set()).add(row["corpus-id"])
    queries = [
        q for q in read_claims(data / "beir-scifact/queries.jsonl").claims if q.id in relevant
    ]
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    scores = [
        sum(gain for gain, hit in zip(gains, hits, strict=False) if hit.id in relevant[query.id])
        / sum(gains[: len(relevant[query.id])])
        for query, hits in zip(queries, search([query.text for query in queries]), strict=True)
    ]
    return sum(scores) / len(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        kb = kbkit.build(Path(name, "scifact"), options.data / "formats/scifact/corpus.jsonl.gz")
        print(f"nDCG@10 on BEIR SciFact: {scifact_ndcg(options.data, kb.search_many):.3f}")
        speed(options.data, options.passages, options.keep or Path(name))


if __name__ == "__main__":
    main()
