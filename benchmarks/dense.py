"""Encoding against sentence-transformers, the clustered index against exact search, and nDCG@10.

    python -m benchmarks.dense DATA [PASSAGES.jsonl] [--only PART] [--device NAME] [--keep FOLDER]

Recall is measured only with PASSAGES. `--keep` stores the encoded knowledge bases for the next run.
"""

import argparse
import random
import tempfile
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

import kbkit
from benchmarks import peer_settings
from benchmarks.search import sample_claims, scifact_ndcg
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder


def encoded(folder, sources, **options):
    if (folder / "manifest.json").exists():
        return kbkit.encode(folder)
    return kbkit.build(folder, sources, dense=True, **options)


def speed(options, work):
    from sentence_transformers import SentenceTransformer

    abstracts = kbkit.build(
        work / "abstracts", options.data / "formats/scifact/corpus.jsonl.gz", force=True
    )
    chosen = random.Random(0).sample(
        list(abstracts), 128 if peer_settings.on_cpu(options) else 5000
    )
    checkpoint = locate(DEFAULT_ENCODER)

    def least_cosine(vectors, exact):
        vectors = vectors.astype(np.float32)
        return f"{((vectors * exact).sum(1) / np.linalg.norm(vectors, axis=1)).min():.4f}"

    peer_settings.race(
        options,
        lambda **settings: SentenceTransformer(str(checkpoint.folder), **settings).encode,
        Encoder(checkpoint, options.device).documents,
        [f"{each.title} {each.text}" for each in chosen],
        "Abstracts",
        ("Least cosine", least_cosine),
    )


def recall(options, work):
    with options.passages.open("rb") as lines:
        passages = map(msgspec.json.decode, islice(lines, 0, 40 * options.count, 40))
        kb = encoded(work / "passages", passages, shards=1, dedup="none")
    [shard] = kb.snapshots[0][1].corpus.shards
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
    parser.add_argument("passages", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=parts)
    peer_settings.add_options(parser)
    options = parser.parse_args()
    if not options.passages:
        if options.only == "recall":
            parser.error("recall needs PASSAGES")
        del parts["recall"]
    with tempfile.TemporaryDirectory() as name:
        for part in [options.only] if options.only else parts:
            parts[part](options, options.keep or Path(name))


if __name__ == "__main__":
    main()
