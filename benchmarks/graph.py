"""Linking and subgraph extraction against spaCy's matcher with networkx, and a full-size build.

    python -m benchmarks.graph DATA [--rows 34000000] [--keep FOLDER]

The peer gets its fastest set-up: a PhraseMatcher on table lemmas, with no tagger, and both loaded
from pickles. `--rows` also generates a dump. With the real one's 34 million rows it has its size,
and gives about 800,000 concepts and 2.5 million edges, whose hubs are common words.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import spacy
from spacy.matcher import PhraseMatcher
from xopen import xopen

import kbkit
from benchmarks.measure import best_of, print_table, run
from kbkit.claims.reading import read_claims
from kbkit.graph.edges import Edges
from kbkit.text.analyzer import STOP_WORDS, words

RELATIONS = ["RelatedTo"] * 10 + ["IsA", "IsA", "Synonym", "Antonym", "AtLocation", "UsedFor"]
DETAILS = (
    '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": [{"contributor": '
    '"/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}], "weight": 1.0}'
)


def generate_dump(data, path, rows):
    rng = np.random.default_rng(0)
    claims = read_claims(data / "claims/creak/train.json").claims
    counts = Counter(word for claim in claims for word in words(claim.text) if word.isalpha())
    common = [word for word, _ in counts.most_common() if word not in STOP_WORDS]
    pairs = rng.integers(len(common), size=(900_000, 2)).tolist()
    names = common + [
        f"{common[a]}_{common[b]}" if a % 2 else common[a] + common[b] for a, b in pairs
    ]
    shares = 1 / (np.arange(len(names)) + 12.0) ** 0.82
    with xopen(path, "wt", compresslevel=1) as file:
        for start in range(0, rows, 1_000_000):
            size = min(1_000_000, rows - start)
            ends = rng.choice(len(names), (size, 2), p=shares / shares.sum())
            ends[::4, 0] = rng.integers(len(names), size=len(ends[::4]))
            languages = rng.choice(["en", "fr", "de", "ja"], size, p=[0.074, 0.4, 0.3, 0.226])
            for n, ((a, b), language) in enumerate(
                zip(ends.tolist(), languages.tolist(), strict=True)
            ):
                relation = f"/r/{RELATIONS[n % 16]}"
                head, tail = f"/c/{language}/{names[a]}/n", f"/c/{language}/{names[b]}"
                file.write(
                    f"/a/[{relation}/,{head}/,{tail}/]\t{relation}\t{head}\t{tail}\t{DETAILS}\n"
                )


def lemmatiser():
    nlp = spacy.blank("en")
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"})
    nlp.initialize()
    return nlp


def save_peer(kb, path):
    edges = Edges.from_arrays(kb.graph.arrays)
    graph = nx.MultiDiGraph()
    graph.add_edges_from((e.head, e.tail, e.relation, {"weight": e.weight}) for e in edges)
    names = [name for name in edges.concepts if name.count("_") < 4 and name not in STOP_WORDS]
    found = lemmatiser().pipe(name.replace("_", " ") for name in names)
    patterns = {
        name: [token.lemma for token in doc] for name, doc in zip(names, found, strict=True)
    }
    path.write_bytes(pickle.dumps((graph, patterns)))


def load_peer(path):
    graph, patterns = pickle.loads(path.read_bytes())
    nlp = lemmatiser()
    matcher = PhraseMatcher(nlp.vocab, attr="LEMMA")
    for name, lemmas in patterns.items():
        matcher.add(name, [lemmas])

    def subgraph(text):
        linked = list({nlp.vocab.strings[key] for key, _, _ in matcher(nlp(text.lower()))})
        around = [graph.succ[name].keys() | graph.pred[name].keys() for name in linked]
        bridges = Counter(b for one, other in combinations(around, 2) for b in one & other)
        nodes = {*linked, *(name for name, _ in bridges.most_common(200 - len(linked)))}
        return list(graph.subgraph(nodes).edges(keys=True))

    return subgraph


def compare(label, folder, texts):
    kb, pickled, loaded = kbkit.open(folder), folder.with_suffix(".pickle"), []
    if not pickled.exists():
        save_peer(kb, pickled)
    opening = [
        best_of(1, lambda: loaded.append(load_peer(pickled))),
        best_of(3, lambda: kbkit.open(folder).graph),
    ]
    theirs, ours = (
        1e3 * best_of(2, lambda f=find: sum(1 for _ in map(f, texts))) / len(texts)
        for find in (loaded[0], kb.graph.subgraph)
    )
    hub = int(np.diff(kb.graph.arrays["neighbour_starts"]).max())
    sizes = kb.graph.concept_count, kb.graph.edge_count, hub
    return label, *sizes, *opening, theirs, ours, theirs / ours


def build_full_size(options, work):
    if not (dump := work / "dump.csv.gz").exists():
        generate_dump(options.data, dump, options.rows)
    plain = run(["gzip", "-dc", dump], stderr=subprocess.DEVNULL)
    cost = run([sys.executable, "-m", "kbkit", "build", work / "full", dump, "--force"])
    row = options.rows, *cost, plain.seconds, cost.seconds / plain.seconds
    print_table(["Rows", "Build, s", "Memory, MB", "`gzip -d`, s", "Times as long"], [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, help="Also generate and build a dump of this many.")
    parser.add_argument("--keep", type=Path, help="Keep the dump and the peer's pickles here.")
    options = parser.parse_args()
    texts = [claim.text for claim in read_claims(options.data / "claims/creak/dev.json").claims]
    with tempfile.TemporaryDirectory() as name:
        work = options.keep or Path(name)
        kbkit.build(work / "shared", options.data / "conceptnet/assertions.csv.gz", force=True)
        rows = [compare("`DATA`'s", work / "shared", texts)]
        if options.rows:
            build_full_size(options, work)
            rows.append(compare("Generated", work / "full", texts[:300]))
    times = ["Peer opens, s", "kbkit opens, s", "Peer, ms a claim", "kbkit, ms a claim", "Ratio"]
    print_table(["Graph", "Concepts", "Edges", "Largest hub", *times], rows)


if __name__ == "__main__":
    main()
