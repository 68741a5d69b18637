"""Each command that needs no model, and its function, on a small and a large input.

    python -m benchmarks.commands DATA PASSAGES.jsonl

Small is 1,000 passages. Large is DATA's Wikipedia corpus, which nothing was tuned on. A command's
time includes its start-up. Then come the cases that a plain benchmark leaves out.
"""

import argparse
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from itertools import islice
from pathlib import Path

import kbkit
from benchmarks.measure import best_of, run
from benchmarks.search import sample_claims

NEW = [
    {"id": f"new-{n}", "text": f"A new document, number {n}, about whales."} for n in range(1000)
]


def steps(source, first_id, queries):
    """Each command's words, and the call that does the same. `kb` is a fresh copy each time."""
    return {
        f"build made {source}": lambda: kbkit.build("made", source),
        "info kb": lambda: kbkit.info("kb"),
        "check kb": lambda: kbkit.check("kb"),
        "search kb whales": lambda: [hit.text for hit in kbkit.search("kb", "whales")],
        "search kb --queries queries.txt --json": lambda: [
            hit.text for hits in kbkit.open("kb").search_many(queries) for hit in hits
        ],
        "export kb -o out.jsonl": lambda: kbkit.export("kb", "out.jsonl"),
        "export kb -o out.parquet": lambda: kbkit.export("kb", "out.parquet"),
        "ledger kb --json": lambda: list(kbkit.ledger("kb")),
        "add kb new.jsonl": lambda: kbkit.add("kb", "new.jsonl"),
        f"add kb {source}": lambda: kbkit.add("kb", source),
        f"remove kb {first_id}": lambda: kbkit.remove("kb", first_id),
        "compact kb": lambda: kbkit.compact("kb"),
        "shard kb --shards 8": lambda: kbkit.shard("kb", 8),
        "dedup kb --dedup fuzzy": lambda: kbkit.dedup("kb", mode="fuzzy"),
        "union made kb other": lambda: kbkit.union("made", ["kb", "other"]),
        "union made kb other --merge": lambda: kbkit.union("made", ["kb", "other"], merge=True),
    }


def command(words, **options):
    with Path(os.devnull).open("w") as nowhere:
        return run([sys.executable, "-m", "kbkit", *words.split()], stderr=nowhere, **options)


def fresh():
    for name in ("kb", "made"):
        shutil.rmtree(name, ignore_errors=True)
    shutil.copytree("template", "kb", copy_function=os.link)


def table(queries):
    rows = {}
    for source in ("small.jsonl", "large"):
        first, second = islice(kbkit.build("template", source, force=True), 2)
        kbkit.remove("template", second.id)
        for number, (words, call) in enumerate(steps(source, first.id, queries).items()):
            fresh()
            function = best_of(1, call)
            fresh()
            rows.setdefault(number, [words]).extend([function, command(words).seconds])
    print(f"{'seconds':40} {'small':>7} {'command':>7} {'large':>7} {'command':>7}")
    for words, *times in rows.values():
        print(f"{words[:40]:40}", *(f"{seconds:7.2f}" for seconds in times))


def special_cases(data, queries):
    print(f"--help: {command('--help').seconds:.2f} s")
    cold = {"env": os.environ | {"NUMBA_CACHE_DIR": str(Path("compiled").absolute())}}
    for words in ("build first small.jsonl", "search first whales"):
        print(f"{words}, compiling: {command(words, **cold).seconds:.1f} s")

    def rate(label, kb, asked=queries):
        seconds = best_of(2, lambda: kb.search_many(asked))
        print(f"{label}: {len(asked) / seconds:,.0f} queries a second")

    fresh()
    rate("as built", kbkit.open("kb"))
    documents = list(islice(kbkit.open("kb"), 50_000))
    rate("100 shards", kbkit.shard("kb", 100))
    rate("long documents", kbkit.build("news", data / "corpora/news"))
    rate("a union", kbkit.union("both", ["template", "news"]))
    # English in other letters has the word lengths and frequencies of a real language.
    for script, start in (("Latin", 0x61), ("Cyrillic", 0x430), ("Chinese", 0x4E00)):
        letters = {code + case: start + code for code in range(26) for case in (0x41, 0x61)}
        if script == "Chinese":
            letters[ord(" ")] = None
        given = [kbkit.Document(d.id, "", d.text.translate(letters)) for d in documents]
        seconds = best_of(1, lambda given=given, name=script: kbkit.build(name, given))
        label = f"{script} letters, 50,000 built in {seconds:.1f} s"
        rate(label, kbkit.open(script), [query.translate(letters) for query in queries[:200]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    options = parser.parse_args()
    data, queries = options.data.absolute(), sample_claims(options.data)
    with options.passages.open("rb") as lines:
        small = b"".join(islice(lines, 1000))
    with tempfile.TemporaryDirectory() as name, chdir(name):
        Path("small.jsonl").write_bytes(small)
        Path("large").symlink_to(data / "corpora/wikipedia")
        Path("queries.txt").write_text("".join(f"{' '.join(q.split())}\n" for q in queries))
        kbkit.export(kbkit.build("other", NEW), "new.jsonl")
        table(queries)
        special_cases(data, queries)


if __name__ == "__main__":
    main()
