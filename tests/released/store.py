"""Wrote `stored/` and `answers.json`. Only the Python of kbkit 0.1.0 (commit 8b1a130) may run it.

Those files stand for what users hold, so they are never written again by a later version.
"""

import json
import os
import shutil
from pathlib import Path

from answers import CLAIMS, answers

import kbkit

HERE = Path(__file__).resolve().parent
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DREDGING = (
    "The council voted on Monday to dredge the harbour at Varn before the autumn storms, after "
    "three fishing boats ran aground on the sandbar that has grown across its mouth since spring."
)
ARTICLES = [
    (
        "light",
        "Varn lighthouse",
        "The lighthouse at Varn was built in 1871.",
        "2019-04-02",
        "coast",
    ),
    ("keeper", "The keeper", "The last lighthouse keeper left in 1964.", "2020-07-15", "history"),
    (
        "ferry",
        "Ferry",
        "In winter the ferry leaves the harbour twice a day.",
        "2022-11-30",
        "coast",
    ),
    ("dredge", "Dredging", DREDGING, "2020-03-09", "coast"),
    ("dredge-copy", "Dredging", DREDGING, "2020-03-09", "coast"),
    ("dredge-wire", "Dredging", DREDGING.replace(",", " -"), "2020-03-09", "coast"),
    ("ferry", "Timetable", "The summer timetable starts in May.", "2023-04-01", "travel"),
    ("007", "Café Søby", "Das Café am Hafen öffnet um 7 Uhr. 港口", "2021", "travel"),
    ("blank", "", "", "2021", "coast"),
    ("withdrawn", "Withdrawn", "The harbour master has resigned.", "2018-01-05", "coast"),
    ("otter", "Otters", "Otters live inland.", "2017-06-01", "nature"),
]
NOTES = {
    "otter.txt": "An otter eats fish and crabs. It hunts at dusk along the harbour wall. "
    "Its fur traps air, which keeps it warm. Cubs stay with their mother for a year.",
    "tides.md": "# Tides\n\nThe tide at Varn rises four metres. Spring tides follow the full moon "
    "and flood the lower quay, so the ferry then moors at the outer pier.",
}
EDGES = """head,relation,tail,weight
otter,IsA,mammal,2
otter,Desires,fish,1
fish,AtLocation,river,1.5
otter,AtLocation,river,1
ferry,AtLocation,harbour,1
lighthouse,AtLocation,harbour,1
otter,IsA,mammal,3
"""


def lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def articles(name, rows):
    fields = ("id", "title", "text", "date", "desk")
    return lines(name, (dict(zip(fields, row, strict=True)) for row in rows))


def store():
    with Path(articles("articles.jsonl", ARTICLES)).open("a") as file:
        file.write("{not json\n")
    kbkit.build("plain", "articles.jsonl", shards=2, skip_bad=True, workers=1)
    later = [("otter", "Otters", "Otters live by the harbour.", "2024-02-01", "nature")]
    kbkit.add("plain", articles("later.jsonl", later), replace=True, workers=1)
    kbkit.remove("plain", "withdrawn")

    Path("notes").mkdir()
    for name, text in NOTES.items():
        Path("notes", name).write_text(text)
    kbkit.build("chunked", "notes", chunk=12, workers=1)
    kbkit.build("dense", articles("few.jsonl", ARTICLES[:4]), dense=ENCODER, workers=1)
    kbkit.build("against", articles("more.jsonl", ARTICLES[2:4] + later), workers=1)
    kbkit.dedup("against", against="dense", workers=1)
    Path("edges.csv").write_text(EDGES)
    kbkit.build("graph", "edges.csv", workers=1)
    kbkit.union("union", ["plain", "chunked"])
    kbkit.union("merged", ["dense", "chunked"], merge=True, workers=1)
    kbkit.export("dense", "lucene", format="lucene")

    false = ["The lighthouse at Varn was built in 1990.", "An otter eats stones."]
    rows = [{"claim": claim, "label": claim in CLAIMS} for claim in CLAIMS + false]
    claims = lines("claims.jsonl", rows)
    decker = kbkit.DeckerOptions(
        encoder=ENCODER, depths=(1.0,), token_means=False, width=4, epochs=2, learning_rate=0.01
    )
    options = kbkit.CheckOptions(graph="graph")
    kbkit.train_decker(claims, "union", "decker", dev=claims, decker=decker, options=options)


if __name__ == "__main__":
    (HERE / "stored").mkdir()
    os.chdir(HERE / "stored")
    store()
    shutil.rmtree("notes")
    for source in (*Path().glob("*.jsonl"), *Path().glob("*.csv")):
        source.unlink()
    found = {path.name: answers(path) for path in sorted(Path().iterdir()) if path.name != "decker"}
    options = kbkit.CheckOptions(verifier="decker", decker_model="decker", graph="graph")
    verdicts = kbkit.verify(CLAIMS, "union", options=options)
    found["decker"] = [verdict.probabilities for verdict in verdicts]
    (HERE / "answers.json").write_text(json.dumps(found, ensure_ascii=False) + "\n")
