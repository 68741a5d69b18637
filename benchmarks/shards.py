"""What one shard costs, and what the driver and a dedup task cost for each document.

    python -m benchmarks.shards DATA PASSAGES.jsonl

These are the figures from which docs/scale.md works out larger corpora.
"""

import argparse
import sys
import tempfile
import time
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
from xopen import xopen

import kbkit
from benchmarks.measure import best_of, megabytes_in, print_table, run
from kbkit.duplicates.banding import banding
from kbkit.duplicates.groups import find_groups
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder

ONE_SHARD = """
import sys, kbkit.bases.ingest
kbkit.bases.ingest.SHARD_BYTES = 1 << 40
kbkit.build(*sys.argv[1:], workers=1, dedup="none", force=True)
"""


def one_shard(files, size, work):
    with (source := work / "input.jsonl").open("wb") as target:
        for path in files:
            with xopen(path, "rb") as file:
                if (room := size - target.tell()) > 0:
                    target.writelines(file.readlines(room))
    cost = run([sys.executable, "-c", ONE_SHARD, work / "kb", source])
    return kbkit.info(work / "kb").ledger.read, cost, megabytes_in(work / "kb")


def encoding_rate(kb):
    texts = [f"{each.title} {each.text}" for each in islice(kbkit.open(kb), 400)]
    encoder = Encoder(locate(DEFAULT_ENCODER))
    encoder.documents(texts[:8])
    return len(texts) / best_of(1, lambda: encoder.documents(texts))


def allocated(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def each_shard(options, work):
    abstracts = sorted((options.data / "corpora/abstracts").iterdir())
    start_up = one_shard([options.passages], 1, work)[1].seconds
    for label, files, mebibytes in [
        ("passages", [options.passages], 32),
        ("passages", [options.passages], 256),
        ("abstracts", abstracts, 32),
    ]:
        count, cost, disk = one_shard(files, mebibytes << 20, work)
        costs = disk, cost.seconds - start_up, cost.megabytes, encoding_rate(work / "kb")
        yield f"{mebibytes} MiB of {label}", count, *costs


def each_document(passages, work):
    def build():
        return kbkit.build(work / "kb", passages, force=True, workers=2)

    def group():
        return find_groups(corpus, np.arange(count), banding(0.8))

    start = time.process_time()
    corpus = build().snapshots[0][1].corpus
    seconds, count = time.process_time() - start, len(corpus)
    yield "The driver", 1e6 * seconds / count, allocated(build) / count
    yield "Grouping duplicates", 1e6 * best_of(2, group) / count, allocated(group) / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    options = parser.parse_args()
    costs = ["Disk, MB", "On one core, s", "Memory, MB", "Encoded a second"]
    with tempfile.TemporaryDirectory() as name:
        print_table(["One shard", "Documents", *costs], each_shard(options, Path(name)))
        print_table(["Each passage", "µs", "Bytes"], each_document(options.passages, Path(name)))


if __name__ == "__main__":
    main()
