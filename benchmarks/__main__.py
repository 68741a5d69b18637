"""Run the benchmarks, each in a process of its own, and print their tables as Markdown.

    python -m benchmarks DATA PASSAGES.jsonl [PART ...] [--pyserini PYTHON] [--kbs FOLDER]

Without names, the parts that are not marked as long are run. `all` runs every part.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Part(NamedTuple):
    title: str
    command: str
    is_long: bool = False


PARTS = {
    "build": Part("Building", "build PASSAGES.jsonl --pyserini PYTHON"),
    "search": Part("Search", "search DATA PASSAGES.jsonl"),
    "cases": Part("Layouts, long documents and other scripts", "cases DATA"),
    "duplicates": Part("Near-duplicates", "duplicates PASSAGES.jsonl"),
    "graph": Part("Graphs", "graph DATA"),
    "readers": Part("Readers", "readers DATA peers"),
    "encoding": Part("Vectors", "dense DATA PASSAGES.jsonl --only speed"),
    "scoring": Part("Evidence scoring", "scoring DATA KBS"),
    "sync": Part("Syncing a folder", "sync DATA"),
    "commands": Part("Each command and function", "commands DATA"),
    "profiling": Part("Profiling", "profiling DATA KBS", True),
    "decker": Part("Decker", "decker DATA KBS", True),
    "formats": Part("Each source format", "readers DATA formats", True),
    "full-graph": Part("A graph of ConceptNet's size", "graph DATA --rows 34000000", True),
    "ten-million": Part("Ten million passages", "ten_million DATA PASSAGES.jsonl", True),
    "shards": Part("What a shard costs", "shards DATA PASSAGES.jsonl", True),
    "cluster": Part("Ray", "cluster DATA PASSAGES.jsonl --claims 150", True),
    "recall": Part("Recall of vectors", "dense DATA PASSAGES.jsonl --only recall", True),
    "retrievers": Part("Retrievers", "dense DATA PASSAGES.jsonl --only quality", True),
    "lucene": Part("Agreement with Pyserini", "lucene DATA --pyserini PYTHON", True),
    "intervals": Part("Intervals", "intervals", True),
    "decoding": Part("Encodings", "decoding DATA", True),
    "structure": Part("Sentences, statements and chunks", "structure DATA", True),
    "quantities": Part("Quantities", "quantities DATA", True),
    "documents": Part("PDF, Word and HTML", "documents DATA/documents", True),
    "grounded": Part("Accuracy with the sources given", "grounded DATA", True),
    "accuracy": Part("Accuracy", "accuracy DATA KBS", True),
}


def parser():
    listed = (f"  {name:12} {part.title}{' (long)' * part.is_long}" for name, part in PARTS.items())
    flags = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="\n".join(["parts:", *listed]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    flags.add_argument("data", type=Path)
    flags.add_argument("passages", type=Path)
    flags.add_argument("parts", nargs="*", metavar="PART")
    flags.add_argument("--pyserini", default=sys.executable, metavar="PYTHON", help="One with it.")
    flags.add_argument("--kbs", type=Path, metavar="FOLDER", help="Keep DATA's knowledge bases.")
    return flags


def succeeds(name, places):
    part, start = PARTS[name], time.perf_counter()
    print(f"## {part.title}\n\n`python -m benchmarks.{part.command}`\n", flush=True)
    module, *words = (str(places.get(word, word)) for word in part.command.split())
    status = subprocess.call([sys.executable, "-m", f"benchmarks.{module}", *words])
    print(f"This part failed, with status {status}.\n" if status else "", flush=True)
    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return not status


def main():
    flags = parser()
    arguments = flags.parse_intermixed_args()
    if unknown := [name for name in arguments.parts if name not in (*PARTS, "all")]:
        flags.error(f"there is no part {unknown[0]}. Choose from {', '.join(PARTS)}, or all")
    for path in (arguments.data, arguments.passages):
        if not path.exists():
            flags.error(f"{path} does not exist. docs/benchmarks.md describes the inputs")
    usual = [name for name, part in PARTS.items() if not part.is_long]
    names = PARTS if "all" in arguments.parts else arguments.parts or usual
    with tempfile.TemporaryDirectory() as scratch:
        places = {
            "DATA": arguments.data,
            "DATA/documents": arguments.data / "documents",
            "PASSAGES.jsonl": arguments.passages,
            "PYTHON": arguments.pyserini,
            "KBS": arguments.kbs or scratch,
        }
        if failed := [name for name in names if not succeeds(name, places)]:
            raise SystemExit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
