"""Every command and public function on a small and a large input, and what starting up costs.

    python -m benchmarks.commands DATA [--only PART] [--match PATTERN]

Inputs come from DATA's Wikipedia corpus, which nothing was tuned on. A command's time includes its
start-up and the loading of models. A function has its libraries and models loaded already.
The cache of model outputs is empty each time. The models' peers have benchmarks of their own.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import msgspec

import kbkit
from benchmarks import calls
from benchmarks.calls import LARGE, SMALL, lines, start_afresh
from benchmarks.measure import best_of, print_table, run
from benchmarks.peers import Tantivy

SIZES = {"small": SMALL, "large": LARGE}
HEADER = [
    "Seconds",
    "Small, function",
    "Small, command",
    "Large, function",
    "Large, command",
    "Its MB",
]


def documents(name):
    return msgspec.json.Decoder(kbkit.Document).decode_lines(Path(name).read_bytes())


def tantivy_searching(queries):
    index = Tantivy("peer")
    return index.texts(index.search_many(queries))


TANTIVY = {
    "`build`": lambda: Tantivy("made").change(documents("source.jsonl")),
    "`open`": lambda: Tantivy("peer"),
    "Look-up of 900 ids": lambda: Tantivy("peer").look_up(lines("ids.txt")),
    "`search`, one query": lambda: tantivy_searching(["whales"]),
    "`search --queries`": lambda: tantivy_searching(lines("queries.txt")),
    "`export`": lambda: Tantivy("peer").export("made.jsonl"),
    "`add` of 1,000 documents": lambda: Tantivy("peer").change(documents("new.jsonl")),
    "`remove`": lambda: Tantivy("peer").change(removed=lines("ids.txt")[:1]),
}


def command(words, **options):
    return run([sys.executable, "-m", "kbkit", *words], stderr=subprocess.DEVNULL, **options)


def afresh(work):
    """The time of `work` on untouched inputs. Quick work gets the best of three tries."""
    times = []
    while len(times) < 3 and sum(times) < 1:
        start_afresh()
        shutil.rmtree("peer", ignore_errors=True)
        shutil.copytree("peer-template", "peer")
        times.append(best_of(1, work))
    return min(times)


def timed(call):
    """The label, the function's and the command's seconds on each size, and the last's memory."""
    with chdir("small"):
        afresh(call.function)  # Loads what it needs.
    cells = [call.label]
    for size in SIZES:
        with chdir(size):
            cells.append(afresh(call.function))
            start_afresh()
            cost = call.command and command(call.words)
            cells.append(cost and cost.seconds)
    return [*cells, cost and cost.megabytes]


def beside_tantivy(call):
    cells = timed(call)
    with chdir("large"):
        return [*cells, afresh(TANTIVY[call.label]) if call.label in TANTIVY else None]


def matching(some, arguments):
    return [call for call in some if re.search(arguments.match, call.label)]


def without_models(arguments):
    print(f"Small is {SMALL.documents:,} documents or edges and {SMALL.queries} queries. ", end="")
    print(f"Large is the whole corpus or graph and {LARGE.queries:,} queries.\n")
    rows = map(beside_tantivy, matching(calls.WITHOUT_MODELS, arguments))
    print_table([*HEADER, "Large, tantivy's function"], rows)


def with_models(arguments):
    for name, size in SIZES.items():
        with chdir(name):
            calls.lay_out_for_models(arguments, size)
        print(
            f"{name.capitalize()} is {size.encoded:,} documents with vectors, {size.claims} claims "
            f"to check and {size.training} to train on.",
            end=" ",
        )
    print("\n")
    print_table(HEADER, map(timed, matching(calls.WITH_MODELS, arguments)))


def start_up(arguments):
    def rows():
        cold = os.environ | {"NUMBA_CACHE_DIR": str(Path("compiled").absolute())}
        yield "Python alone", None, best_of(5, lambda: run([sys.executable, "-c", ""]))
        for words in (
            "--help",
            "build made source.jsonl --force",
            "search made whales",
            "add made new.jsonl",
            "subgraph graph whales",
        ):
            first = command(words.split(), env=cold).seconds
            yield f"`{words.split()[0]}`", first, best_of(3, lambda w=words: command(w.split()))

    with chdir("small"):
        start_afresh()
        print_table(["Seconds, on the small input", "First run, which compiles", "Later"], rows())


def main():
    parts = {"plain": without_models, "models": with_models, "start-up": start_up}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).absolute())
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--match", default="", help="Time only the rows whose label matches.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, size in SIZES.items():
            Path(name).mkdir()
            with chdir(name):
                calls.lay_out(arguments, size)
                Tantivy("peer-template").change(documents("source.jsonl"))
        for part in [arguments.only] if arguments.only else parts:
            parts[part](arguments)


if __name__ == "__main__":
    main()
