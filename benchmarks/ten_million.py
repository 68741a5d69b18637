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
from benchmarks.measure import best_of, megabytes_in, run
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
        for source in (corpus / "0.jsonl", corpus):
            cost = run([sys.executable, "-m", "kbkit", "build", folder, source, "--force"])
            opening = best_of(1, lambda: kbkit.open(folder))
            command = run([sys.executable, "-m", "kbkit", "search", folder, queries[0]])
            kb = kbkit.open(folder)
            rate = len(queries) / best_of(2, lambda kb=kb: kb.search_many(queries))
            print(
                f"{kb.info().ledger.read:10,} passages, {kb.info().shards} shards, "
                f"{megabytes_in(folder):,.0f} MB: built in {cost.seconds:.1f} s and "
                f"{cost.megabytes:,.0f} MB, opened in {opening:.2f} s, `search` in "
                f"{command.seconds:.2f} s, {rate:,.0f} queries a second"
            )


if __name__ == "__main__":
    main()
