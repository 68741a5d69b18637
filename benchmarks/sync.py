"""`sync` of a folder of small files, beside its build.

    python -m benchmarks.sync DATA [--files 20000] [--corpus news] [--rounds 3]

Each file is a document of the corpus. Times are CPU seconds, workers included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import count, cycle, islice
from pathlib import Path

import kbkit
from benchmarks.measure import print_table
from kbkit.sources.reading import read


def cpu_seconds(work):
    start = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - start


def command(*words):
    subprocess.run([sys.executable, "-m", "kbkit", *words], check=True, capture_output=True)


def rows(paths, rounds):
    editions = count()

    def edit():
        for path in paths[::100]:
            path.write_text(f"Edition {next(editions)}. {path.read_text('utf-8')}", "utf-8")

    def touch():
        for path in paths:
            path.touch()

    ways = {
        "Call": (
            lambda: kbkit.build("kb", "notes", force=True),
            lambda: kbkit.sync("kb", "notes"),
        ),
        "Command": (
            lambda: command("build", "kb", "notes", "--force"),
            lambda: command("sync", "kb", "notes"),
        ),
    }
    cases = {"unchanged": int, "1% changed": edit, "all touched": touch}
    for way, (build, sync) in ways.items():
        builds, times = [], {label: [] for label in cases}
        for _ in range(rounds):
            builds.append(cpu_seconds(build))
            for label, prepare in cases.items():
                prepare()
                times[label].append(cpu_seconds(sync))
        for label, seconds in times.items():
            yield f"{way}, {label}", min(builds), min(seconds), min(seconds) / min(builds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).absolute())
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--corpus", default="news")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    documents = islice(read(arguments.data / "corpora" / arguments.corpus), arguments.files)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        paths = [Path("notes", f"{n % 100}", f"{n}.txt") for n in range(arguments.files)]
        for path, document in zip(paths, cycle(documents), strict=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(document.text, "utf-8")
        print_table(["Sync", "Build", "Sync", "Ratio"], rows(paths, arguments.rounds))


if __name__ == "__main__":
    main()
