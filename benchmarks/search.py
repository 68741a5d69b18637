"""BM25 `search_many` against bm25s with numba and against PISA, and nDCG@10 on BEIR SciFact.

    python -m benchmarks.search DATA PASSAGES.jsonl [--keep FOLDER]

All sides get the same stop words, stemmer, k1, b and cores, and stem the queries inside the timed
span. In each row PISA has the fastest of its algorithms, with exact or with quantised scores.
`--keep` stores the indexes for the next run.
"""

import argparse
import csv
import math
import os
import random
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path

import bm25s
import msgspec
import Stemmer

import kbkit
from benchmarks.measure import best_of, in_turns, print_table
from kbkit.claims.reading import read_claims
from kbkit.execution.pool import usable_cores
from kbkit.text.analyzer import STOP_WORDS, words

CLAIM_SETS = [
    "fever/dev.jsonl",
    "fool-me-twice/dev.jsonl",
    "climate-fever/dev.jsonl",
    "creak/dev.json",
]
PISA_ALGORITHMS = ["maxscore", "block_max_maxscore", "block_max_wand"]


def tokenised(texts, **options):
    return bm25s.tokenize(
        texts,
        stopwords=list(STOP_WORDS),
        stemmer=Stemmer.Stemmer("english"),
        show_progress=False,
        **options,
    )


def texts_in(passages):
    with passages.open("rb") as lines:
        return [f"{r['title']} {r['text']}" for r in map(msgspec.json.decode, lines)]


def bm25s_search(passages, folder):
    if not folder.exists():
        index = bm25s.BM25(k1=0.9, b=0.4, method="lucene", backend="numba")
        index.index(tokenised(texts_in(passages)), show_progress=False)
        index.save(folder)
    index = bm25s.BM25.load(folder)
    return lambda queries, k: index.retrieve(
        tokenised(queries, return_ids=False), k=k, n_threads=usable_cores(), show_progress=False
    )


def pisa_searches(passages, folder, batches, k):
    """For each of PISA's settings, a function that searches all the batches."""
    import pandas as pd
    from pyterrier_pisa import PisaIndex

    index = PisaIndex(str(folder), "text", stops="none", threads=usable_cores())
    if not index.built():
        index.index({"docno": str(n), "text": text} for n, text in enumerate(texts_in(passages)))
    # Its retriever takes no list of stop words, so they are dropped here, outside the timing.
    asked = [[" ".join(w for w in words(q) if w not in STOP_WORDS) for q in b] for b in batches]
    frames = [pd.DataFrame({"qid": list(map(str, range(len(b)))), "query": b}) for b in asked]
    for algorithm, quantised in product(PISA_ALGORITHMS, (False, True)):
        find = index.bm25(num_results=k, query_algorithm=algorithm, precompute_impact=quantised)
        yield lambda find=find: [find.transform(frame) for frame in frames]


def sample_claims(data):
    sets = [read_claims(data / "claims" / name).claims for name in CLAIM_SETS]
    return [claim.text for claims in sets for claim in random.Random(0).sample(claims, 250)]


def speed(data, passages, work):
    queries = sample_claims(data)
    peer = bm25s_search(passages, work / "bm25s")
    kb = kbkit.open(work / "kb") if (work / "kb").exists() else kbkit.build(work / "kb", passages)
    for label, size, k in [
        ("Top 10, all at once", 1000, 10),
        ("Top 10, one at a time", 1, 10),
        ("Top 1,000, all at once", 1000, 1000),
    ]:
        batches = [queries[start : start + size] for start in range(0, len(queries), size)]
        pisa = min(pisa_searches(passages, work / "pisa", batches, k), key=partial(best_of, 1))
        sides = [partial(search_each, find, batches, k) for find in (kb.search_many, peer)]
        ours, *peers = (len(queries) / seconds for seconds in in_turns(5, [*sides, pisa]))
        yield label, ours, *peers, *(ours / theirs for theirs in peers)


def search_each(find, batches, k):
    return [find(batch, k) for batch in batches]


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


@contextmanager
def output_on_stderr():
    """PISA logs to the process's standard output, where the tables go."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    yield
    os.dup2(kept, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        kb = kbkit.build(Path(name, "scifact"), options.data / "formats/scifact/corpus.jsonl.gz")
        print(f"nDCG@10 on BEIR SciFact: {scifact_ndcg(options.data, kb.search_many):.3f}\n")
        with output_on_stderr():
            rows = list(speed(options.data, options.passages, options.keep or Path(name)))
        print_table(
            ["Queries a second", "kbkit", "bm25s", "PISA", "Ratio to bm25s", "Ratio to PISA"],
            rows,
        )


if __name__ == "__main__":
    main()
