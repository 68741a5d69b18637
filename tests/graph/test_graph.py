import math

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

import kbkit
from kbkit.graph.vectors import ConceptVectors
from kbkit.models import DEFAULT_ENCODER
from tests.corpora import VOCABULARY, ids

SEA = [
    ("whale", "IsA", "mammal", 2.0),
    ("whale", "AtLocation", "ocean", 1.0),
    ("mammal", "CapableOf", "breathe", 1.5),
    ("underwater", "RelatedTo", "ocean", 1.0),
    ("ice_cream", "MadeOf", "ice", 0.1),
    ("hard_questions", "AtLocation", "test", 1.0),
    ("it", "IsA", "pronoun", 1.0),
    ("of_the", "IsA", "phrase", 1.0),
    ("mouse", "bornIn", "café", 1.0),
]


def rows(edges):
    return [dict(zip(("head", "relation", "tail", "weight"), edge, strict=False)) for edge in edges]


def stored(kb):
    return [tuple(each.meta.values()) for each in kb]


@pytest.fixture
def sea(tmp_path):
    return kbkit.build(tmp_path / "sea", rows(SEA))


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Whales can breathe underwater.", ["whale", "breathe", "underwater"]),
        ("It is one of the ICE-CREAMS", ["ice", "ice_cream"]),
        ("A hard question about mice in the cafe", ["hard_questions", "mouse", "café"]),
        ("Nothing here", []),
        ("", []),
    ],
)
def test_linking_goes_by_lemma_and_phrase(sea, text, linked):
    assert sea.graph.link(text) == sea.graph.subgraph(text).linked == linked


def test_a_subgraph_is_a_networkx_graph(sea):
    graph = kbkit.subgraph(sea.path, "Whales can breathe underwater.")
    assert {name for name, linked in graph.nodes(data="linked") if not linked} == {
        "mammal",
        "ocean",
    }
    assert graph["mammal"]["breathe"]["CapableOf"]["weight"] == 1.5
    assert len(kbkit.subgraph(sea, "Nothing here")) == 0
    assert sea.graph.reach(["whales breathe", "whale and ice", "ice", "no"]) == (0.75, 0.25)


concepts = st.sampled_from(VOCABULARY[:14])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(concepts, st.sampled_from("rs"), concepts), min_size=1, max_size=50),
    st.lists(concepts, max_size=5, unique=True),
    st.integers(1, 14),
)
def test_subgraphs_equal_a_networkx_oracle(tmp_path_factory, edges, named, cap):
    graph = kbkit.build(tmp_path_factory.mktemp("graph"), rows(edges)).graph
    plain = nx.Graph((head, tail) for head, _, tail in edges)
    plain.remove_edges_from(list(nx.selfloop_edges(plain)))
    linked = [name for name in named if name in plain][:cap]
    relevance = {
        bridge: sum(1 / math.log2(2 + plain.degree[each]) for each in beside)
        / math.sqrt(math.log2(plain.degree[bridge]))
        for bridge in set(plain) - set(linked)
        if len(beside := set(plain[bridge]) & set(linked)) > 1
    }
    for _ in range(2):  # The second time shows that the first left nothing behind.
        found = graph.subgraph(", ".join(named), cap)
        assert found.linked == found.concepts[: len(linked)] == linked
        assert [relevance[bridge] for bridge in found.concepts[len(linked) :]] == pytest.approx(
            sorted(relevance.values(), reverse=True)[: cap - len(linked)], rel=1e-3
        )
        inside = {edge for edge in edges if {edge[0], edge[2]} <= set(found.concepts)}
        assert sorted(found.edges) == sorted(inside)


def test_repeated_edges_merge_however_they_arrive(sea, tmp_path):
    more = [
        ("whale", "IsA", "mammal", 3.0),
        ("whale", "AtLocation", "ocean", 0.5),
        ("a1", "r", "b1", 1),
    ]
    other = kbkit.build(tmp_path / "other", rows(more))
    whole = kbkit.build(tmp_path / "whole", rows(more + SEA), shards=3)
    merged = kbkit.union(tmp_path / "merged", [sea, other], merge=True)
    united = kbkit.union(tmp_path / "united", [sea, other])
    assert united.graph.subgraph("whales breathe") == whole.graph.subgraph("whales breathe")
    assert united.info().edges == 10
    added = kbkit.add(sea, rows(more))
    assert stored(added) == stored(merged) == stored(whole) == sorted([*more[::2], *SEA[1:]])
    for kb in (added, merged, whole):
        info = kbkit.check(kb)
        assert (info.kind, info.concepts, info.edges, info.duplicates) == ("graph", 17, 10, 2)
    assert kbkit.add(sea, rows(more)).version == added.version


def test_a_graph_is_searched_exported_and_edited_like_a_text(sea, tmp_path):
    assert [hit.text for hit in sea.search("Where are mice born?", 1)] == ["mouse born in café."]
    assert ids(sea.search("whale", where={"relation": "IsA"})) == ["whale IsA mammal"]
    for name in ("sea.jsonl", "sea.parquet"):
        kbkit.export(sea, tmp_path / name)
        assert list(kbkit.build(tmp_path / "back", tmp_path / name, force=True)) == list(sea)
    fewer = kbkit.shard(kbkit.remove(sea, "whale IsA mammal"), 2)
    assert fewer.graph.subgraph("whales breathe").concepts == ["whale", "breathe"]
    emptied = kbkit.remove(sea, ids(fewer))
    assert (kbkit.check(emptied).edges, emptied.graph.link("whale")) == (0, [])


def test_graphs_and_texts_unite_but_do_not_mix(sea, tmp_path):
    text = kbkit.build(tmp_path / "text", [{"text": "Whales sing."}])
    both = kbkit.union(tmp_path / "both", [text, sea])
    assert {hit.kb for hit in both.search("whale")} == {"text", "sea"}
    assert both.graph.link("whales") == ["whale"]
    for kb, wrong in ((sea, [{"text": "Whales sing."}]), (text, rows(SEA))):
        with pytest.raises(kbkit.InputError, match="both documents and"):
            kbkit.add(kb, wrong)
    with pytest.raises(kbkit.StoreError, match="not a graph"):
        kbkit.subgraph(text, "whale")


def test_a_concept_vector_is_the_mean_over_its_mentions(sea):
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    model = AutoModel.from_pretrained(DEFAULT_ENCODER)

    def states(text):
        with torch.no_grad():
            return model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].numpy()

    expected = [
        np.mean([states("mammal can breathe.")[1], states("whale is a mammal.")[-3]], axis=0),
        states("ice cream is made of ice.")[1:3].mean(axis=0),
    ]
    found = ConceptVectors(sea.graph).of(["mammal", "ice_cream"])
    for mine, theirs in zip(found, expected, strict=True):
        assert np.linalg.norm(mine - theirs) < 0.03 * np.linalg.norm(theirs)
    again = ConceptVectors(sea.graph)
    again.encoder.mention_means = None
    assert np.array_equal(again.of(["ice_cream", "mammal", "mammal"]), found[[1, 0, 0]])
