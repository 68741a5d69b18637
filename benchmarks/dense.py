"""Encoding against sentence-transformers, the clustered index against exact search, and nDCG@10.

    python -m benchmarks.dense DATA PASSAGES.jsonl [--count 20000] [--keep FOLDER] [--only PART]

`--keep` stores the encoded knowledge bases for the next run.
"""

import argparse
import random
import tempfile
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

import kbkit
from benchmarks.measure import best_of
from benchmarks.search import sample_claims, scifact_ndcg
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder


def encoded(folder, sources, **options):
    if (folder / "manifest.json").exists():
        return kbkit.encode(folder)
    return kbkit.build(folder, sources, dense=True, **options)


def speed(options, work):
    import torch
    from sentence_transformers import SentenceTransformer

    abstracts = kbkit.build(
        work / "abstracts", options.data / "formats/scifact/corpus.jsonl.gz", force=True
    )
    texts = [f"{each.title} {each.text}" for each in random.Random(0).sample(list(abstracts), 256)]
    halved = {"model_kwargs": {"dtype": torch.bfloat16}}
    encoders = {
        "kbkit": Encoder(locate(DEFAULT_ENCODER)).documents,
        "sentence-transformers": SentenceTransformer(DEFAULT_ENCODER).encode,
        "the same in bfloat16": SentenceTransformer(DEFAULT_ENCODER, **halved).encode,
    }
    times, vectors = {}, {}
    for label, encode in encoders.items():
        encode(texts[:8])
        times[label] = best_of(1, lambda f=encode, key=label: vectors.update({key: f(texts)}))
        rate, ratio = len(texts) / times[label], times[label] / times["kbkit"]
        print(f"{label:22} {rate:5.0f} abstracts a second, {ratio:.2f}x the time")
    least = (vectors["kbkit"] * vectors["sentence-transformers"]).sum(axis=1).min()
    print(f"least cosine to sentence-transformers' vectors: {least:.4f}")


def recall(options, work):
    with options.passages.open("rb") as lines:
        passages = map(msgspec.json.decode, islice(lines, 0, 40 * options.count, 40))
        kb = encoded(work / "passages", passages, shards=1, dedup="none")
    [shard] = kb.snapshots[0][1].shelf.shards
    queries = Encoder(locate(DEFAULT_ENCODER)).queries(sample_claims(options.data))
    exact = np.argpartition(-queries @ shard.vectors.vectors().T.astype(np.float32), 10)[:, :10]
    found = shard.vectors.search(queries, 10, shard.states == 0)[1]
    share = (exact[:, :, None] == found[:, None]).sum() / exact.size
    size = shard.entry.parts["vectors"].size / len(kb)
    print(f"recall@10 on {len(kb):,} passages: {share:.3f}, at {size:.0f} bytes a vector")


def quality(options, work):
    kb = encoded(work / "scifact", options.data / "formats/scifact/corpus.jsonl.gz")
    for retriever in ("bm25", "dense", "hybrid"):
        score = scifact_ndcg(options.data, kb.using(retriever).search_many)
        print(f"nDCG@10 on BEIR SciFact, {retriever}: {score:.3f}")


def main():
    parts = {"speed": speed, "quality": quality, "recall": recall}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        for part in [options.only] if options.only else parts:
            parts[part](options, options.keep or Path(name))


if __name__ == "__main__":
    main()
