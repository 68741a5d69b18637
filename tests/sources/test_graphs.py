import json
from collections import Counter

import pytest

from kbkit.errors import InputError
from kbkit.records import Document, Edge
from kbkit.sources.pieces import Filtered, Passed, Rejected


def row(relation, start, end, weight=1):
    details = json.dumps({"surfaceText": 'a "weight": 9', "weight": weight})
    return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{details}\n"


ASSERTIONS = "".join(
    [
        row("InstanceOf", "/c/en/accessory/n/wn/artifact", "/c/en/ice_cream", 2.5),
        row("HasA", "/c/en/car", "/c/en/wheel/n"),
        row("ExternalURL", "/c/en/car", "http://a.example/car"),
        row("Synonym", "/c/en/car", "/c/fr/voiture"),
        row("IsA", "/c/enm/car", "/c/en/cart"),
        row("IsA", "/c/fr/voiture", "/c/fr/véhicule"),
        row("HasContext", "/c/en/car", "/c/en/rail"),
        row("dbpedia/genre", "/c/en/car", "/c/en/rail"),
        row("Synonym", "/c/en/car/n", "/c/en/car/v"),
        row("Desires", "/c/en/person", "/c/en/car"),
    ]
)


@pytest.mark.parametrize(
    "content", [ASSERTIONS, ASSERTIONS.replace("\n", "\r\n"), f"{ASSERTIONS}\n"]
)
def test_conceptnet_is_merged_pruned_and_counted(records, content):
    found, counts = records("assertions.csv", content), Counter()
    for record in found:
        if isinstance(record, Passed | Filtered):
            counts.update(record.counts if isinstance(record, Passed) else [record.reason])
    assert [record for record in found if isinstance(record, Edge)] == [
        Edge("accessory", "IsA", "ice_cream", 2.5),
        Edge("wheel", "PartOf", "car"),
    ]
    others = ["external link", "context", "unused relation", "self-loop", "hub"]
    assert counts == {"another language": 3} | dict.fromkeys(others, 1)


def test_another_language_can_be_chosen(records):
    assert records("a", ASSERTIONS, language="fr")[1:] == [Edge("voiture", "IsA", "véhicule")]


@pytest.mark.parametrize("bad", ["/a/cut\t/r/IsA\n", row("IsA", "/c/en/a", "/c/en/b", "heavy")])
def test_a_broken_assertion_is_located(records, bad):
    found = records("a", ASSERTIONS + bad + ASSERTIONS)
    assert [record.line for record in found if isinstance(record, Rejected)] == [11]


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.csv", "Head;Relation;Tail;Weight\nIce Cream;made of;relation;0,5\n", None),
        ("a", "object\tsubject\tpredicate\tweight\nrelation\tIce Cream\tmade of\t.5\n", None),
        (
            "a",
            '{"head": "Ice Cream", "relation": "made of", "tail": "relation", "weight": 0.5}',
            None,
        ),
        ("a.txt", "Ice Cream\tmade of\trelation\t0.5\n", "triples"),
    ],
)
def test_a_users_own_triples(records, name, content, format):
    assert records(name, content, format=format) == [Edge("ice_cream", "made of", "relation", 0.5)]


def test_faulty_triples_are_named(records):
    found = records("a.csv", 'head,relation,tail,weight\na,r,,1\na,r,b,"1,500"\na,r,b\n')
    assert "no tail" in found[0].cause
    assert "'1,500'" in found[1].cause
    assert found[2] == Edge("a", "r", "b")
    with pytest.raises(InputError, match="head, relation, tail"):
        records("a.txt", "Just words.", format="triples")


@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_a_graphs_export_reads_back(records, encode):
    meta = {"head": "a_b", "relation": "IsA", "tail": "c", "weight": 2.0}
    line = json.dumps({"id": "1", "title": "", "text": "a b is a c", "meta": encode(meta)})
    assert (
        records("a", line) == records("a", line, format="triples") == [Edge("a_b", "IsA", "c", 2)]
    )


def test_a_text_that_is_annotated_with_a_triple_stays_a_document(records):
    meta = {"head": "a", "relation": "r", "tail": "b", "weight": 1}
    assert records("a", json.dumps({"text": "A r b."} | meta)) == [Document("", "", "A r b.", meta)]
