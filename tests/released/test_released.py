"""What kbkit 0.1.0 stored still opens whole, answers as it did, and can be changed."""

import json
import shutil
from pathlib import Path

import pytest

import kbkit
from tests.needs import need
from tests.released.answers import CLAIMS, answers

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "answers.json").read_text(encoding="utf-8"))
TEXTS = ["plain", "chunked", "dense", "against", "merged"]
NEW = {"id": "new", "text": "Puffins nest on the northern cliffs."}


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(HERE / "stored", tmp_path / "stored"))


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def texts(kb):
    return {document.id: document.text for document in kbkit.open(kb)}


@pytest.mark.parametrize("name", [*TEXTS, "graph", "union", "lucene"])
def test_it_answers_as_the_release_did_and_is_not_written_to(stored, name):
    if name == "lucene":
        need(_has_lucene(), "needs Pyserini and Java")
    before = state(stored)
    kbkit.check(stored / name)
    assert answers(stored / name) == RECORDED[name]
    assert state(stored) == before


def _has_lucene():
    try:
        return bool(kbkit.open(HERE / "stored" / "lucene").info())
    except kbkit.KbkitError as error:
        return "Lucene indexes need" not in str(error)


@pytest.mark.parametrize("name", TEXTS)
def test_it_can_be_changed(stored, name):
    kb, held = stored / name, texts(stored / name)
    kbkit.add(kb, [NEW], workers=1)
    [found] = kbkit.search(kb, "puffins")
    held[found.document.id] = NEW["text"]
    assert texts(kb) == held

    kbkit.remove(kb, gone := next(iter(held)))
    del held[gone]
    kbkit.compact(kb, workers=1)
    kbkit.shard(kb, 2, workers=1)
    kbkit.check(kb)
    assert texts(kb) == held


def test_removing_a_stored_survivor_brings_back_its_duplicate(stored):
    assert "dredge-copy" not in kbkit.open(stored / "plain")
    assert "dredge-copy" in kbkit.remove(stored / "plain", "dredge")


def test_a_stored_document_can_be_replaced(stored):
    kb = kbkit.add(stored / "plain", [{**NEW, "id": "keeper"}], replace=True, workers=1)
    assert kb["keeper"].text == NEW["text"]
    assert len(kb) == RECORDED["plain"]["info"]["documents"]


def test_a_stored_document_goes_with_all_its_passages(stored):
    first = next(iter(kbkit.open(stored / "chunked"))).meta["document"]
    left = kbkit.remove(stored / "chunked", first)
    assert len(left) and all("otter" not in each.id for each in left)


def test_what_is_added_gets_vectors_beside_the_stored_ones(stored):
    kb = kbkit.add(stored / "dense", [NEW], workers=1)
    best = kb.search_many(["seabirds", "a boat"], 1, retriever="dense")
    assert [hit.document.id for [hit] in best] == ["new", RECORDED["dense"]["dense"][0]]


def test_a_stored_graph_can_be_changed(stored, save):
    kbkit.add(stored / "graph", save("more.csv", "head,relation,tail\npuffin,Desires,fish\n"))
    kbkit.remove(stored / "graph", "otter IsA mammal")
    edges = set(kbkit.subgraph(stored / "graph", "A puffin, an otter, a mammal, a fish.").edges())
    assert {("puffin", "fish"), ("otter", "fish")} <= edges
    assert ("otter", "mammal") not in edges


def test_a_stored_union_follows_its_members_and_can_be_merged(stored):
    kbkit.add(stored / "plain", [NEW], workers=1)
    assert [hit.kb for hit in kbkit.search(stored / "union", "puffins")] == ["plain"]
    merged = kbkit.union(stored / "both", [stored / "union"], merge=True, workers=1)
    assert texts(merged) == texts(stored / "union")


def test_a_stored_decker_gives_the_probabilities_that_it_gave(stored):
    before = state(stored)
    options = kbkit.CheckOptions(
        verifier="decker", decker_model=stored / "decker", graph=stored / "graph"
    )
    verdicts = kbkit.verify(CLAIMS, stored / "union", options=options)
    for verdict, recorded in zip(verdicts, RECORDED["decker"], strict=True):
        assert verdict.probabilities == pytest.approx(recorded, abs=0.02)
    assert state(stored) == before
