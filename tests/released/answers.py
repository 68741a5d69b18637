"""What a KB answers, as plain values. The same code asks the release and today's kbkit."""

import kbkit

QUERIES = ["lighthouse keeper", "ferry timetable in winter", "otter eats fish", "harbour", "zzz"]
COUNTS = [
    "kind",
    "documents",
    "shards",
    "duplicates",
    "disagreeing",
    "renamed",
    "removed",
    "members",
]
RECORDS = ["read", "kept", "duplicate", "empty", "filtered", "rejected"]
CLAIMS = ["The lighthouse at Varn was built in 1871.", "An otter eats fish."]


def answers(path):
    kb = kbkit.open(path)
    info = kb.info()
    found = {
        "info": {name: getattr(info, name) for name in COUNTS},
        "records": {name: getattr(info.ledger, name) for name in RECORDS},
        "documents": [[each.id, each.title, each.text, dict(each.meta)] for each in kb],
        "ledger": [[each.id, each.status, each.matched] for each in kbkit.ledger(kb)],
        "search": {query: _hits(kb, query) for query in QUERIES},
        "where": _hits(kb, "harbour", where={"desk": "coast"}),
        "before": _hits(kb, "harbour", before="2021-01-01"),
    }
    if kb.name == "dense":
        found["dense"] = [hit.document.id for hit in kb.search("a boat", 2, retriever="dense")]
    if kb.name == "graph":
        found["links"] = sorted(kb.graph.link("Otters swim in the river."))
        found["edges"] = sorted(map(list, kbkit.subgraph(kb, "An otter eats fish.").edges()))
    return found


def _hits(kb, query, **filters):
    return [[hit.document.id, round(hit.score, 3)] for hit in kb.search(query, 5, **filters)]
