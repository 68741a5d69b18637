"""Build, open and search ten million passages, beside one million made the same way.

    python -m benchmarks.ten_million DATA PASSAGES.jsonl [--keep FOLDER]

Each generated passage is four stretches of real text from random places, under a real title. The
run needs 13 GB of disk.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np

import kbkit
from benchmarks.measure import best_of, megabytes_in, print_table, run
from benchmarks.search import sample_claims

MILLION = 1_000_000


def generate(passages, folder):
    with passages.open("rb") as lines:
        real = list(map(msgspec.json.Decoder(kbkit.Document).decode, lines))
    folder.mkdir()
    encode = msgspec.json.Encoder().encode_lines
    for number in range(10):
        picks = np.random.default_rng(number).integers(len(real), size=(MILLION, 4)).tolist()
        made = (
            {
                "id": f"{number}-{n}",
                "title": real[chosen[0]].title,
                "text": " ".join([quarter(real[at].text, part) for part, at in enumerate(chosen)]),
            }
            for n, chosen in enumerate(picks)
        )
        (folder / f"{number}.jsonl").write_bytes(encode(made))


def quarter(text, part):
    start, end = (text.find(" ", len(text) * at // 4) for at in (part, part + 1))
    return text[start + 1 if part else 0 : end if part < 3 else None]


def measured(source, folder, queries):
    cost = run([sys.executable, "-m", "kbkit", "build", folder, source, "--force"])
    opening = best_of(1, lambda: kbkit.open(folder))
    command = run([sys.executable, "-m", "kbkit", "search", folder, queries[0]])
    kb = kbkit.open(folder)
    rate = len(queries) / best_of(2, lambda: kb.search_many(queries))
    sizes = kb.info().ledger.read, kb.info().shards, megabytes_in(folder)
    return *sizes, *cost, opening, command.seconds, rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--keep", type=Path, help="Keep the generated passages here.")
    options = parser.parse_args()
    queries = sample_claims(options.data)
    with tempfile.TemporaryDirectory() as name:
        corpus, folder = (options.keep or Path(name)) / "generated", Path(name) / "kb"
        if not corpus.exists():
            generate(options.passages, corpus)
        header = ["Passages", "Shards", "Disk, MB", "Build, s", "Memory, MB", "`open`, s"]
        print_table(
            [*header, "One `search` command, s", "Queries a second"],
            (measured(source, folder, queries) for source in (corpus / "0.jsonl", corpus)),
        )


if __name__ == "__main__":
    main()
