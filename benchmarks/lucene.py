"""nDCG@10 on BEIR SciFact: kbkit against Pyserini, and each on the other's Lucene index.

    python -m benchmarks.lucene DATA [--pyserini PYTHON]

PYTHON is an interpreter with all of Pyserini's dependencies, whose own commands are run. JAVA_HOME
must name Java 21. Every figure comes from a TREC run, ordered by score as trec_eval orders it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import msgspec

import kbkit
from benchmarks.measure import print_table
from benchmarks.search import scifact_ndcg


def output(*command):
    # Pyserini's search module wants a key at import, and never uses it for BM25.
    environment = {"OPENAI_API_KEY": "unused", **os.environ}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def ndcg(data, work, write_run):
    def search(queries):
        texts = [" ".join(query.split()) for query in queries]
        topics = work / "topics.tsv"
        topics.write_text("".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), "utf-8")
        claims = [{"id": str(n), "claim": text} for n, text in enumerate(texts)]
        (work / "claims.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(claims))
        found = defaultdict(list)
        for topic, _, id, _, score, _ in map(str.split, write_run().splitlines()):
            found[int(topic)].append((float(score), id))
        return [
            [SimpleNamespace(id=id) for _, id in sorted(found[n], reverse=True)]
            for n in range(len(texts))
        ]

    return scifact_ndcg(data, search)


def compare(data, python, work):
    kb = kbkit.build(work / "kb", data / "formats/scifact/corpus.jsonl.gz", dedup="none")
    kbkit.export(kb, work / "exported", format="lucene")
    (work / "beir").mkdir()
    records = [{"_id": each.id, "title": each.title, "text": each.text} for each in kb]
    (work / "beir/corpus.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(records))
    output(
        python, "-m", "pyserini.index.lucene", "--collection", "BeirFlatCollection",
        "--input", work / "beir", "--index", work / "theirs", "--storeRaw",
    )  # fmt: skip

    def by_pyserini(index):
        output(
            python, "-m", "pyserini.search.lucene", "--index", work / index, "--bm25",
            "--topics", work / "topics.tsv", "--hits", 10, "--output", work / "run",
        )  # fmt: skip
        return (work / "run").read_text("utf-8")

    def by_kbkit(index):
        queries = "--queries", work / "claims.jsonl"
        return output(sys.executable, "-m", "kbkit", "search", work / index, *queries, "--trec")

    runs = [
        ("Pyserini", "Pyserini's", lambda: by_pyserini("theirs")),
        ("kbkit", "Pyserini's", lambda: by_kbkit("theirs")),
        ("Pyserini", "kbkit's export", lambda: by_pyserini("exported")),
        ("kbkit", "A KB from `kbkit build`", lambda: by_kbkit("kb")),
    ]
    print_table(
        ["Searcher", "Index", "nDCG@10"],
        ((*labels, ndcg(data, work, run)) for *labels, run in runs),
    )
    claims = kbkit.read_claims(data / "claims/scifact/claims_dev.jsonl").claims[:100]
    fits = kbkit.profile(claims, [work / "theirs", kb], exhaustive=True).kbs
    print_table(["Index", "Fit", "Coverage"], ((f.name, f.fit, f.coverage) for f in fits))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pyserini", default=sys.executable, metavar="PYTHON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        compare(options.data, options.pyserini, Path(name))


if __name__ == "__main__":
    main()
