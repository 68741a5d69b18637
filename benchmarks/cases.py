"""Building and searching in the cases that a plain benchmark leaves out, beside bm25s and tantivy.

    python -m benchmarks.cases DATA [--documents 100000]

The peers always search one index, which is their best layout, and no side loads the hits' text.
kbkit and tantivy write their text to disk as they build, and only kbkit deduplicates.
"""

import argparse
import re
import tempfile
import time
from contextlib import chdir
from functools import partial
from itertools import islice
from pathlib import Path

from xxhash import xxh32_intdigest

import kbkit
from benchmarks.claim_sets import mixed_claims
from benchmarks.measure import in_turns, print_table
from benchmarks.peers import Bm25s, Tantivy
from benchmarks.search import search_each
from kbkit.sources.reading import read

CYRILLIC = {code + case: 0x430 + code for code in range(26) for case in (0x41, 0x61)}


def in_cyrillic(text):
    """English in other letters has the word lengths and frequencies of a real language."""
    return text.translate(CYRILLIC)


def in_chinese(text):
    """Each word as one or two of 3,000 characters, with no spaces between words."""

    def characters(word):
        first, second = divmod(xxh32_intdigest(word[1].lower().encode()) % 3000**2, 3000)
        return chr(0x4E00 + first) + chr(0x4E00 + second) * (len(word[1]) > 3)

    return re.sub(r"(\w+) ?", characters, text)


def built(name, documents, **options):
    """kbkit's index, then the peers', and the seconds that each took."""
    indexes, seconds = [], []
    for build in (
        lambda: kbkit.build(name, documents),
        lambda: Bm25s(documents, **options),
        lambda: Tantivy(f"{name}-peer", **options).change(documents),
    ):
        start = time.perf_counter()
        indexes.append(build())
        seconds.append(time.perf_counter() - start)
    return indexes, seconds


def rates(indexes, queries, k=10, batch=1000):
    batches = [queries[start : start + batch] for start in range(0, len(queries), batch)]
    sides = [partial(search_each, index.search_many, batches, k) for index in indexes]
    ours, *peers = (len(queries) / seconds for seconds in in_turns(7, sides))
    return ours, *peers, ours / max(peers)


def searches(arguments, builds):
    def build(label, documents, **options):
        indexes, (ours, *peers) = built(f"kb{len(builds)}", documents, **options)
        builds.append([label, len(documents), ours, *peers, min(peers) / ours])
        return indexes

    queries = mixed_claims(arguments, 1000)
    documents = list(islice(read(arguments.data / "corpora/wikipedia"), arguments.documents))
    built("warm", documents[:5000])
    kb, *peers = build("Wikipedia", documents)
    yield "Wikipedia", *rates([kb, *peers], queries)
    yield "One query at a time", *rates([kb, *peers], queries, batch=1)
    yield "Top 1,000", *rates([kb, *peers], queries, k=1000)
    yield "100 shards", *rates([kbkit.shard(kb, 100), *peers], queries)
    quarters = [kbkit.build(f"quarter{n}", documents[n::4]) for n in range(4)]
    yield "A union of four", *rates([kbkit.union("union", quarters), *peers], queries)

    articles = list(islice(read(arguments.data / "corpora/news"), arguments.documents))
    yield "Whole news articles", *rates(build("Whole news articles", articles), queries)
    for label, respell in (("Cyrillic letters", in_cyrillic), ("Chinese characters", in_chinese)):
        respelled = [kbkit.Document(d.id, "", respell(d.text)) for d in documents[::2]]
        indexes = build(label, respelled, pairs=respell is in_chinese)
        yield label, *rates(indexes, list(map(respell, queries)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).absolute())
    parser.add_argument("--documents", type=int, default=100_000)
    arguments, builds = parser.parse_args(), []
    sides = ["kbkit", "bm25s", "tantivy", "Ratio to the faster peer"]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        print_table(["Queries a second", *sides], searches(arguments, builds))
    print_table(["Seconds to build", "Documents", *sides], builds)


if __name__ == "__main__":
    main()
