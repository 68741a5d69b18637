import pytest

import kbkit
from kbkit import Cause, CheckOptions
from kbkit.suitability.gold import GoldSentence, gold_sets
from tests.verification.corpora import Echo, kb_of

ECHO = CheckOptions(verifier=Echo())
FILLER = [
    {"id": f"Field_{n}", "text": f"Barley grows in field {n}. It is mown."} for n in range(30)
]
PAGES = [
    {"id": "wiki/Osk_-LRB-dam-RRB-", "text": "Osk is a dam. Osk is made of granite."},
    {"id": "Ulm", "text": "Ulm is a weir. Ulm has nine gates."},
    {"id": "Zed", "text": "Nobody fishes there."},
    {
        "id": "Long",
        "text": " ".join(f"Wren bridge has lamp {n}." for n in range(40)) + " Toll ends.",
    },
]


def fever(claim, label, *sets):
    evidence = [[[1, 1, page, number] for page, number in one] for one in sets]
    return {"claim": claim, "label": label, "evidence": evidence or [[[1, None, None, None]]]}


CLAIMS = [
    fever("Osk is made of granite.", "SUPPORTS", [("Osk_-LRB-dam-RRB-", 1)]),  # Scores.
    fever("Ulm has nine gates.", "SUPPORTS", [("Gone", 0)], [("Ulm", 1)]),  # Scores: any one set.
    fever("Ulm is a weir.", "SUPPORTS", [("Ulm", 0), ("Zed", 0)]),  # Right, with half of its set.
    fever("Osk is haunted.", "NOT ENOUGH INFO"),  # Scores without evidence.
    fever("Osk is a dam.", "NOT ENOUGH INFO"),
    fever("Osk is made of oak.", "REFUTES", [("Osk_-LRB-dam-RRB-", 1)]),
    fever("Yarrow is a town.", "SUPPORTS", [("Yarrow", 0)]),
    fever("Anglers avoid the pond.", "SUPPORTS", [("Zed", 0)]),
    fever("Wren bridge is free.", "SUPPORTS", [("Long", 40)]),
]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    kb = kb_of(tmp_path_factory.mktemp("kb") / "kb", *PAGES, *FILLER)
    return kbkit.evaluate([CLAIMS], kb, options=ECHO)


def test_the_fever_score_needs_the_label_and_one_whole_set_of_evidence(result):
    cell = result.cells[0]
    assert (cell.accuracy, cell.gold.fever_score) == pytest.approx((4 / 9, 3 / 9))


def test_recall_is_of_the_claims_with_gold_evidence(result):
    gold = result.cells[0].gold
    shares = gold.in_kb, gold.document_recall, gold.sentence_recall
    assert (gold.claims, shares) == (7, pytest.approx((6 / 7, 4 / 7, 3 / 7)))


def test_each_wrong_verdict_has_its_cause(result):
    assert [row.cause for row in result.rows] == [
        *[None] * 4,
        *[Cause.MISJUDGED] * 2,
        Cause.NOT_IN_KB,
        Cause.NOT_RETRIEVED,
        Cause.NOT_SELECTED,
    ]
    assert list(result.cells[0].errors.values()) == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("meta", "sets"),
    [
        (
            {"evidence": {"4": [{"sentences": [2, 5]}, {"sentences": [7]}]}},
            [[("4", 2), ("4", 5)], [("4", 7)]],
        ),
        ({"supporting_facts": [["A", 0], ["B", 1]]}, [[("A", 0), ("B", 1)]]),
        ({"gold_evidence": [{"text": "It is."}], "wikipedia_page": "A"}, [[("A", None, "It is.")]]),
        (
            {
                "evidences": [
                    {"evidence_label": label, "article": "A", "evidence": label}
                    for label in ("SUPPORTS", "NOT_ENOUGH_INFO")
                ]
            },
            [[("A", None, "SUPPORTS")]],
        ),
        ({"evidence": {}}, []),
    ],
)
def test_gold_evidence_is_read_as_each_set_writes_it(meta, sets):
    expected = [frozenset(GoldSentence(*one) for one in some) for some in sets]
    assert gold_sets(kbkit.Claim("1", "A claim.", meta=meta)) == expected


def test_either_other_verdict_is_right_for_an_unsupported_claim():
    sources = ["Osk is a dam. It is not so that Osk is a weir."]
    labelled = {"a dam": "SUPPORTED", "a weir": "UNSUPPORTED", "a lock": "UNSUPPORTED"}
    rows = [{"claim": f"Osk is {k}.", "label": v, "sources": sources} for k, v in labelled.items()]
    cell = kbkit.evaluate([rows], options=ECHO).cells[0]
    assert cell.confusion["UNSUPPORTED"]["SUPPORTED"] == 0
    assert (cell.kb, cell.accuracy, cell.balanced_accuracy, cell.false_supported) == (
        "sources",
        1,
        1,
        0,
    )
