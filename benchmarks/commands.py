"""Every command and public function on a small and a large input, and what starting up costs.

    python -m benchmarks.commands DATA [--only PART] [--match TEXT]

Inputs come from DATA's Wikipedia corpus, which nothing was tuned on. A command's time includes its
start-up and the loading of models. A function and its peer have their libraries and models loaded.
The cache of model outputs is empty each time.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path

import msgspec

import kbkit
from benchmarks import calls
from benchmarks.calls import LARGE, SMALL, lines, start_afresh
from benchmarks.measure import best_of, print_table, run
from benchmarks.peers import Tantivy
from kbkit.models import DEFAULT_ENCODER

SIZES = {"small": SMALL, "large": LARGE}


def documents(name):
    return msgspec.json.Decoder(kbkit.Document).decode_lines(Path(name).read_bytes())


def tantivy_searching(queries):
    index = Tantivy("peer")
    return index.texts(index.search_many(queries))


@cache
def sentence_transformer():
    import torch
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(DEFAULT_ENCODER, model_kwargs={"dtype": torch.bfloat16})


def encoding():
    return sentence_transformer().encode([f"{d.title} {d.text}" for d in kbkit.open("plain")])


PEERS = {
    "`build`": ("tantivy", lambda: Tantivy("made").change(documents("source.jsonl"))),
    "`open`": ("tantivy", lambda: Tantivy("peer")),
    "Look-up of 900 ids": ("tantivy", lambda: Tantivy("peer").look_up(lines("ids.txt"))),
    "`search`, one query": ("tantivy", lambda: tantivy_searching(["whales"])),
    "`search --queries`": ("tantivy", lambda: tantivy_searching(lines("queries.txt"))),
    "`export`": ("tantivy", lambda: Tantivy("peer").export("made.jsonl")),
    "`add` of 1,000 documents": ("tantivy", lambda: Tantivy("peer").change(documents("new.jsonl"))),
    "`remove`": ("tantivy", lambda: Tantivy("peer").change(removed=lines("ids.txt")[:1])),
    "`encode`": ("sentence-transformers in bfloat16", encoding),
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


def row(call):
    name, peer = PEERS.get(call.label, (None, None))
    with chdir("small"):
        for work in filter(None, (call.function, peer)):
            afresh(work)  # Loads what it needs.
    cells = [call.label]
    for size in SIZES:
        with chdir(size):
            ours, cost = afresh(call.function), None
            if call.command:
                start_afresh()
                cost = command(call.words)
            cells += [ours, cost and cost.seconds]
    cells.append(cost and cost.megabytes)
    if not peer:
        return [*cells, None, None]
    with chdir("large"):
        return [*cells, name, afresh(peer) / ours]


def each_call(some, arguments):
    header = ["Seconds", "Small, function", "Small, command", "Large, function", "Large, command"]
    chosen = [call for call in some if arguments.match in call.label]
    print_table([*header, "Its MB", "Peer", "Large function is faster by"], map(row, chosen))


def without_models(arguments):
    print(f"Small is {SMALL.documents:,} documents or edges and {SMALL.queries} queries. ", end="")
    print(f"Large is the whole corpus or graph and {LARGE.queries:,} queries.\n")
    each_call(calls.WITHOUT_MODELS, arguments)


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
    each_call(calls.WITH_MODELS, arguments)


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
    parser.add_argument("--match", default="", help="Time only the rows whose label has this.")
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
