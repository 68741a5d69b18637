"""Near-duplicate detection against rensa and datasketch: text in, clusters out, on one thread.

    python -m benchmarks.duplicates PASSAGES.jsonl [--count 100000]

All use word 5-grams, 128 permutations and a threshold of 0.8. Only kbkit confirms its candidates on
the text. Its side runs the product's own steps on texts in memory, as the peers do. A whole
`build`, which also indexes, compresses and writes, is shown beside it.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
from datasketch import MinHash, MinHashLSH
from rensa import RMinHash, RMinHashLSH

import kbkit
from benchmarks.measure import best_of, print_table
from kbkit.duplicates.banding import banding, join, roots
from kbkit.duplicates.deciding import Rule, decide
from kbkit.duplicates.groups import find_groups
from kbkit.execution.collector import uncollected
from kbkit.execution.pool import LocalPool
from kbkit.store.blocks import Packed
from kbkit.store.corpus import Corpus
from kbkit.store.manifest import Settings
from kbkit.store.shard import frozen
from kbkit.store.sketches import digests, shingles, sketches
from kbkit.text.lexicon import Lexicon


def with_kbkit(documents):
    packed = Packed()
    _, titles, texts, _ = packed.add(documents)
    tokens = Lexicon().tokenise(packed.utf8, packed.title_and_text_spans())
    found = shingles(tokens, slice(1, None, 2))
    columns = {
        "digests": digests(titles, texts),
        "sizes": packed.sizes(),
        "sketches": sketches(found),
    }
    shard = SimpleNamespace(
        entry=SimpleNamespace(rows=len(documents)),
        arrays={name: frozen(column) for name, column in columns.items()},
        blocks=SimpleNamespace(documents=lambda rows: map(documents.__getitem__, rows)),
    )
    corpus = Corpus([shard])
    groups = find_groups(corpus, np.arange(len(documents)), banding(0.8))
    return int((decide(corpus, groups, Rule(Settings("fuzzy")), LocalPool(1)).survivors >= 0).sum())


def five_grams(document):
    words = document.text.lower().split()
    return list(map(" ".join, zip(*(words[n:] for n in range(5)), strict=False))) or [document.text]


def surplus(index, signatures):
    """Insert each signature after looking it up, and count all but one of each cluster."""
    parents = np.arange(len(signatures))
    for number, signature in enumerate(signatures):
        for other in index.query(signature):
            join(parents, number, other)
        index.insert(number, signature)
    return int((roots(parents) != np.arange(len(parents))).sum())


def with_rensa(documents):
    signatures = RMinHash.from_token_sets(map(five_grams, documents), 128, 1)
    return surplus(RMinHashLSH(0.8, 128, 16), signatures)


def with_datasketch(documents):
    sets = (map(str.encode, five_grams(document)) for document in documents)
    return surplus(MinHashLSH(0.8, 128, weights=(0.02, 0.98)), MinHash.bulk(sets, num_perm=128))


def boilerplate(work, page):
    for label, text in (("Exact", page), ("Each with its own number", page + " Page {}.")):
        for mode in ("safe", "fuzzy"):
            times = [
                best_of(1, lambda n=count, t=text, m=mode: build(work, copies(t, n), m))
                for count in (25_000, 100_000)
            ]
            yield label, f"`{mode}`", *times


def copies(text, count):
    return (kbkit.Document(str(n), "", text.replace("{}", str(n))) for n in range(count))


def build(work, documents, mode="fuzzy"):
    return kbkit.build(work / "kb", documents, dedup=mode, workers=1, force=True).info().duplicates


def detection(work, documents):
    times = []
    for label, find, repeats in [
        ("kbkit", with_kbkit, 3),
        ("kbkit's whole `build`", lambda given: build(work, given), 2),
        ("rensa, with 5-grams made in Python", with_rensa, 2),
        ("datasketch", with_datasketch, 1),
    ]:
        found = []
        with uncollected():
            times.append(best_of(repeats, lambda f=find, to=found: to.append(f(documents))))
        yield label, len(documents) / times[-1], times[-1] / times[0], found[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--count", type=int, default=100_000)
    options = parser.parse_args()
    with options.passages.open("rb") as lines:
        decode = msgspec.json.Decoder(kbkit.Document).decode
        documents = list(map(decode, islice(lines, options.count)))
    page = max((document.text for document in documents[:100]), key=len)
    with tempfile.TemporaryDirectory() as name:
        header = ["", "Texts a second", "kbkit is faster by", "Dropped"]
        print_table(header, detection(Path(name), documents))
        print_table(["Copies", "Mode", "25,000, s", "100,000, s"], boilerplate(Path(name), page))


if __name__ == "__main__":
    main()
