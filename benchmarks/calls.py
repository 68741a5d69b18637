"""Every command beside the Python call that does the same, and the inputs that they name.

Each runs in a folder that `lay_out` has filled. A test fails when a command or a public function
is missing here.
"""

import os
import shlex
import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

import kbkit
from benchmarks.claim_sets import mixed_claims, sample

WHALES = "Whales can breathe underwater."
NEW = [
    {"id": f"new-{n}", "text": f"A new document, number {n}, about whales."} for n in range(1000)
]


class Size(NamedTuple):
    """How much each kind of work is given. `documents` of `None` is the whole corpus."""

    documents: int | None
    queries: int
    encoded: int
    claims: int
    training: int


SMALL = Size(documents=1000, queries=10, encoded=20, claims=4, training=12)
LARGE = Size(documents=None, queries=1000, encoded=1000, claims=60, training=32)


class Call(NamedTuple):
    label: str
    command: str | None
    function: Callable[[], object]

    @property
    def words(self):
        return shlex.split(self.command.replace("ID", shlex.quote(lines("ids.txt")[0])))


def lines(name):
    return Path(name).read_text("utf-8").splitlines()


def texts(found):
    return [hit.text for hits in found for hit in hits]


def look_up():
    kb = kbkit.open("kb")
    return [kb[name] for name in lines("ids.txt")]


# fmt: off
WITHOUT_MODELS = [
    Call("`build`", "build made source.jsonl", lambda: kbkit.build("made", "source.jsonl")),
    Call("`build --chunk 50`", "build made source.jsonl --chunk 50",
         lambda: kbkit.build("made", "source.jsonl", chunk=50)),
    Call("`build` of a graph", "build made edges.csv", lambda: kbkit.build("made", "edges.csv")),
    Call("`open`", None, lambda: kbkit.open("kb")),
    Call("`info`", "info kb", lambda: kbkit.info("kb")),
    Call("`check`", "check kb", lambda: kbkit.check("kb")),
    Call("Look-up of 900 ids", None, look_up),
    Call("`search`, one query", "search kb whales", lambda: texts([kbkit.search("kb", "whales")])),
    Call("`search --queries`", "search kb --queries queries.txt --json",
         lambda: texts(kbkit.open("kb").search_many(lines("queries.txt")))),
    Call("`export`", "export kb -o made.jsonl", lambda: kbkit.export("kb", "made.jsonl")),
    Call("`export` to Parquet", "export kb -o made.parquet",
         lambda: kbkit.export("kb", "made.parquet")),
    Call("`ledger`", "ledger kb --json", lambda: list(kbkit.ledger("kb"))),
    Call("`add` of 1,000 documents", "add kb new.jsonl", lambda: kbkit.add("kb", "new.jsonl")),
    Call("`add --replace` of the whole input again", "add kb source.jsonl --replace",
         lambda: kbkit.add("kb", "source.jsonl", replace=True)),
    Call("`sync` of the unchanged input", "sync kb source.jsonl",
         lambda: kbkit.sync("kb", "source.jsonl")),
    Call("`remove`", "remove kb ID", lambda: kbkit.remove("kb", lines("ids.txt")[0])),
    Call("`compact` after one removal", "compact kb", lambda: kbkit.compact("kb")),
    Call("`shard`", "shard kb --shards 8", lambda: kbkit.shard("kb", 8)),
    Call("`dedup`", "dedup kb --dedup fuzzy", lambda: kbkit.dedup("kb", mode="fuzzy")),
    Call("`union`", "union made kb other", lambda: kbkit.union("made", ["kb", "other"])),
    Call("`union --merge`", "union made kb other --merge",
         lambda: kbkit.union("made", ["kb", "other"], merge=True)),
    Call("`subgraph`", f"subgraph graph '{WHALES}'", lambda: kbkit.subgraph("graph", WHALES)),
    Call("`read_claims`", None, lambda: kbkit.read_claims("queries.txt")),
    Call("`recipes`", "recipes", lambda: kbkit.recipes()),
    Call("`web`", "web made --service searxng", lambda: kbkit.web("made", "searxng")),
]
WITH_MODELS = [
    Call("`encode`", "encode plain", lambda: kbkit.encode("plain")),
    Call("`search --retriever hybrid`", "search dense --queries queries.txt --retriever hybrid",
         lambda: texts(kbkit.open("dense").search_many(lines("queries.txt"), retriever="hybrid"))),
    Call("`profile`", "profile claims.jsonl --kb kb --kb other",
         lambda: kbkit.profile("claims.jsonl", ["kb", "other"])),
    Call("`verify`", "verify claims.jsonl --kb kb", lambda: kbkit.verify("claims.jsonl", "kb")),
    Call("`verify --source`", "verify claims.jsonl --source new.jsonl",
         lambda: kbkit.verify("claims.jsonl", sources="new.jsonl")),
    Call("The first of `iter_verdicts`", None,
         lambda: next(kbkit.iter_verdicts("claims.jsonl", "kb"))),
    Call("`evaluate`", "evaluate claims.jsonl --kb kb",
         lambda: kbkit.evaluate("claims.jsonl", "kb")),
    Call("`train scorer`", "train scorer gold.jsonl --kb kb -o made",
         lambda: kbkit.train_scorer("gold.jsonl", "kb", "made")),
    Call("`train verifier`", "train verifier train.jsonl --kb kb -o made",
         lambda: kbkit.train_verifier("train.jsonl", "made", kb="kb")),
    Call("`train decker`", "train decker train.jsonl --kb kb --graph graph -o made",
         lambda: kbkit.train_decker("train.jsonl", "kb", "made", options=with_graph())),
    Call("`ablate`, one variant",
         "ablate train.jsonl --test train.jsonl --kb kb --graph graph --variant no-graph",
         lambda: kbkit.ablate("train.jsonl", "kb", "train.jsonl", variants=["no-graph"],
                              options=with_graph())),
    Call("`demo`", "demo made", lambda: kbkit.demo("made")),
]
# fmt: on


def with_graph():
    return kbkit.CheckOptions(graph="graph")


def lay_out(arguments, size):
    """Fill the current folder with the inputs of the calls that need no model."""
    with Path("source.jsonl").open("wb") as source:
        source.writelines(islice(_records(arguments.data / "corpora/wikipedia"), size.documents))
    removed, *names = sample([each.id for each in kbkit.build("template", "source.jsonl")], 901)
    kbkit.remove("template", removed)
    Path("ids.txt").write_text("\n".join(names), "utf-8")
    queries = (" ".join(claim.split()) for claim in mixed_claims(arguments, size.queries))
    Path("queries.txt").write_text("\n".join(queries), "utf-8")
    kbkit.export(kbkit.build("other", NEW), "new.jsonl")
    with xopen(arguments.data / "conceptnet/assertions.csv.gz", "rb") as edges:
        Path("edges.csv").write_bytes(b"".join(islice(edges, size.documents)))
    kbkit.build("graph", "edges.csv")


def lay_out_for_models(arguments, size):
    """Add what the calls with models need."""
    kbkit.build("plain-template", islice(kbkit.open("template"), size.encoded))
    kbkit.build("dense", kbkit.open("plain-template"), dense=True)
    for name, file, count in [
        ("claims.jsonl", "fever/dev.jsonl", size.claims),
        ("gold.jsonl", "fool-me-twice/dev.jsonl", size.training),
        ("train.jsonl", "creak/train.json", size.training),
    ]:
        rows = sample(lines(arguments.data / "claims" / file), count)
        Path(name).write_text("\n".join(rows), "utf-8")


def start_afresh():
    """Undo what the last call did, and empty the cache of model outputs."""
    os.environ["KBKIT_CACHE"] = str(Path("cache").absolute())
    for name in ("kb", "plain", "made", "cache"):
        shutil.rmtree(name, ignore_errors=True)
    for name, template in (("kb", "template"), ("plain", "plain-template")):
        if Path(template).exists():
            shutil.copytree(template, name, copy_function=os.link)


def _records(folder):
    for path in sorted(folder.iterdir()):
        with xopen(path, "rb") as file:
            yield from file
