"""`kbkit build`, default dedup included, against Pyserini's indexer with stored text.

    python -m benchmarks.build PASSAGES.jsonl --pyserini PYTHON

PYTHON is an interpreter that has Pyserini. Java 21 must be on the path. The indexer's Java class is
run directly, on one input file a core, so that the peer pays for no Python and idles no core.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import msgspec

import kbkit
from benchmarks.measure import best_of, megabytes_in, print_table, run
from kbkit.execution.pool import usable_cores

FIND_JAR = (
    "import importlib.util as u, pathlib as p; "
    "print(next(p.Path(u.find_spec('pyserini').origin).parent.rglob('anserini*.jar')))"
)


def pyserini_collection(passages, folder):
    folder.mkdir()
    files = [(folder / f"{number}.jsonl").open("wb") for number in range(usable_cores())]
    with passages.open("rb") as lines:
        for line, file in zip(lines, cycle(files)):
            record = msgspec.json.decode(line)
            contents = f"{record['title']}\n{record['text']}"
            file.write(msgspec.json.encode({"id": record["id"], "contents": contents}) + b"\n")
    for file in files:
        file.close()


def pyserini_index(python, collection, index):
    jar = subprocess.check_output([python, "-c", FIND_JAR], text=True).strip()
    return run(
        [
            "java", "--add-modules", "jdk.incubator.vector", "-cp", jar,
            "io.anserini.index.IndexCollection", "-collection", "JsonCollection",
            "-generator", "DefaultLuceneDocumentGenerator", "-threads", usable_cores(),
            "-input", collection, "-index", index, "-storeRaw",
        ],
        stderr=subprocess.DEVNULL,
    )  # fmt: skip


def additions(passages):
    """A thousand documents with new ids, a tenth of them near-duplicates of stored ones."""
    with passages.open("rb") as lines:
        for number, line in enumerate(islice(lines, 0, None, 97)):
            words = msgspec.json.decode(line)["text"].split()
            text = [*words, "indeed"] if number % 10 == 0 else words[::-1]
            yield {"id": f"new-{number}", "text": " ".join(text)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--pyserini", default=sys.executable, metavar="PYTHON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        new = list(islice(additions(options.passages), 2000))
        kbkit.build(work / "warm", new * 20, dedup="none")  # Compiles the kernels.
        kbkit.dedup(work / "warm")
        kbkit.add(work / "warm", [{"text": new[0]["text"] + " again"}])
        pyserini_collection(options.passages, work / "collection")

        rounds = []
        for _ in range(5):  # The sides take turns, so that a slow spell falls on both.
            for folder in ("lucene", "kb"):
                shutil.rmtree(work / folder, ignore_errors=True)
            peer = pyserini_index(options.pyserini, work / "collection", work / "lucene")
            ours = run([sys.executable, "-m", "kbkit", "build", work / "kb", options.passages])
            rounds.append((peer, ours))
        peer, ours = map(min, zip(*rounds, strict=True))
        print_table(
            ["Best of five", "Seconds", "Memory, MB", "Disk, MB"],
            [
                ["Pyserini, with stored text", *peer, megabytes_in(work / "lucene")],
                ["`kbkit build`, with `safe` deduplication", *ours, megabytes_in(work / "kb")],
            ],
        )
        print(f"kbkit is {peer.seconds / ours.seconds:.2f} times as fast.")

        adding = best_of(1, lambda: kbkit.add(work / "kb", new[:1000]))
        print(f"Adding 1,000 documents takes {adding:.2f} s, {adding / ours.seconds:.1%} of that.")


if __name__ == "__main__":
    main()
