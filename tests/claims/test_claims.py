import json
import zipfile

import pytest

from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import read_claims
from kbkit.errors import InputError
from kbkit.records import Claim

S, R, N = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"


@pytest.fixture
def claims(save):
    return lambda name, content, **options: read_claims(
        save(name, content), ClaimOptions(**options)
    )


def lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def labels(claim_set):
    return [claim.label for claim in claim_set.claims]


@pytest.mark.parametrize(
    ("fields", "id", "label"),
    [
        ({"id": 9, "claim": "C.", "label": "NOT ENOUGH INFO", "evidence": [[[1, None]]]}, "9", N),
        ({"claim_id": "9", "claim": "C.", "claim_label": "REFUTES"}, "9", R),
        ({"id": "x", "text": "C.", "label": "SUPPORTS", "wikipedia_page": "P"}, "x", S),
        ({"ex_id": "dev_0", "sentence": "C.", "explanation": "E.", "label": "false"}, "dev_0", R),
        ({"id": "x", "question": "C.", "answer": "yes"}, "x", S),
        ({"_id": "0", "text": "C.", "metadata": {}}, "0", None),
        ({"id": 1, "claim": "C.", "evidence": {"7": [{"label": "CONTRADICT"}]}}, "1", R),
        ({"id": 1, "claim": "C.", "evidence": {}, "cited_doc_ids": [7]}, "1", N),
        ({"id": 1, "claim": "C."}, "1", None),
    ],
    ids="fever climate fool-me-twice creak csqa2 beir scifact scifact-empty scifact-test".split(),  # noqa: SIM905
)
def test_published_sets(claims, fields, id, label):
    (claim,) = claims("dev.json", lines(fields)).claims
    assert (claim.id, claim.text, claim.label) == (id, "C.", label)


def test_real_world_labels_are_combined_and_conflicts_left_out(claims):
    found = [["neutral", "supporting"], ["neutral"], ["refuting", "supporting"]]
    by_section = (
        {
            "claim": "C.",
            "text": {},
            "labels": {str(n): {"section_label": one} for n, one in enumerate(ones)},
        }
        for ones in found
    )
    by_passage = (
        {"claim_id": n, "claim": "C.", "labels": {"passage": one}}
        for n, ones in enumerate(found)
        for one in ones
    )
    for edition in (by_section, by_passage):
        claim_set = claims("dev.jsonl", lines(*edition))
        assert (labels(claim_set), claim_set.left_out) == ([S, N], {"disputed": 1})


def test_a_debate_gives_each_checked_claim_once(claims):
    content = (
        '1\tHOST\t"Good evening.\tN/A\t-\t-\n'
        "2\tLEE\tIt left.\t1\tThe firm left Ohio.\tTRUE\n"
        "3\tLEE\tGone.\t1\tThe firm left Ohio.\tTRUE\n"
        "4\tRAY\tHalf did.\t2\tHalf the firms left.\tHALF-TRUE\n"
    )
    claim_set = claims("debate.txt", content)
    (claim,) = claim_set.claims
    assert (claim.text, claim.label, claim.meta["speaker"]) == ("The firm left Ohio.", S, "LEE")
    assert claim_set.left_out == {"half-true": 1}
    assert labels(claims("debate.txt", content, keep_disputed=True)) == [S, None]


def test_a_debate_may_have_been_through_a_spreadsheet(claims):
    content = "Debate;;;;;\n1;HOST;Hello.;N/A;-;-;\n2;LEE;It left.;1;The firm left.;FALSE;\n"
    assert labels(claims("debate.csv", content)) == [R]


def test_markdown_lists_and_tables(claims):
    table = "| Claim | Label |\n|:--|--:|\n| It rains. | yes |\n| It snows. | no |\n"
    for content in ("# To check\n\n- It rains.\n- It snows.\n", table):
        assert [claim.text for claim in claims("a.md", content).claims] == [
            "It rains.",
            "It snows.",
        ]


def test_labels_in_common_spellings(claims):
    spellings = {"TRUE": S, " Supports. ": S, "1": S, "no": R, "0.0": R, "Pants on Fire!": R}
    spellings |= {"NEI": N, "not_enough_info": N, "": None, "n/a": None}
    content = "Claim;Label\n" + "".join(f"C.;{spelling}\n" for spelling in spellings)
    assert labels(claims("a.csv", content, check_labels=True)) == list(spellings.values())


def test_an_unknown_label_is_named_and_never_guessed(claims):
    content = "claim,label\nA.,true\nB.,Mostly True\n"
    with pytest.raises(InputError, match=r"a\.csv, line 3: unknown label 'Mostly True'"):
        claims("a.csv", content, check_labels=True)
    assert claims("a.csv", content).claims[1] == Claim("2", "B.", None, {"label": "Mostly True"})
    assert labels(claims("a.csv", content, labels=(("mostly true", "supported"),))) == [S, S]


@pytest.mark.parametrize("third", ["2", "-1"])
def test_numbered_classes_are_not_guessed(claims, third):
    assert labels(claims("a.csv", f"claim,label\nA.,0\nB.,1\nC.,{third}\n")) == [None] * 3


def test_other_columns_travel_in_their_order(claims):
    claim_set = claims("mine.csv", "Who,Claim,Label,Day\nLee,C.,yes,03/04/2020\nRay,,,\nKim,D.\n")
    assert [list(claim.meta.items()) for claim in claim_set.claims] == [
        [("Who", "Lee"), ("Day", "03/04/2020")],
        [("Who", "Kim"), ("Label", ""), ("Day", "")],
    ]
    assert claim_set.rows[0] == {"Who": "Lee", "Claim": "C.", "Label": "yes", "Day": "03/04/2020"}
    assert (claim_set.name, claim_set.left_out) == ("mine", {"blank": 1})


def test_a_corrected_report_is_a_labelled_set(claims):
    claim_set = claims("r.csv", "claim,label,verdict\n'-5 is cold.,,REFUTED\n'Tis so.,,SUPPORTED\n")
    assert [(claim.text, claim.label) for claim in claim_set.claims] == [
        ("-5 is cold.", R),
        ("'Tis so.", S),
    ]
    assert labels(claims("r.csv", "claim,verdict,label\nA.,REFUTED,true\nB.,REFUTED,\n")) == [
        S,
        None,
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "unnamed"])
@pytest.mark.parametrize("header", ["", "Claim\r\n"])
def test_one_claim_a_line_keeps_its_commas_and_quotes(claims, name, header):
    texts = ["Oslo, Norway, has 700,000 people.", '"No," he said; she left.', "Rain is wet"]
    found = claims(name, header + "\r\n\r\n".join(texts)).claims
    assert [(claim.id, claim.text) for claim in found] == list(zip("123", texts, strict=True))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "nr,aussage\n1,Es regnet.\n", "'nr', 'aussage'.*--claim-field"),
        ("unnamed", "nr,aussage\n1,Es regnet.\n", "--claim-field"),
        ("a.csv", "aussage\nEs regnet.\n", "--claim-field"),
        ("a.txt", "It rains.\ttrue\nIt snows.\tfalse\n", "--claims-format lines"),
        ("a.jsonl", '{"claim": "A."}\n{"claim": "B\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"claim": "A."}\n{"said": "B."}\n', "line 2: no claim field"),
        ("a.txt", "A.\n" + "b" * 10_001, "line 2: .* limit is 10,000"),
        ("a.csv", "claim,label\n", "no claims"),
        ("a.txt", "\n", "is empty"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_surely_is_refused(claims, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        claims(name, content)


def test_python_objects():
    given = ["A.", {"claim": "B.", "label": False, "who": "Lee"}, Claim("x", "C.", N, {"label": 1})]
    assert read_claims(iter(given)).claims == [
        Claim("1", "A."),
        Claim("2", "B.", R, {"who": "Lee"}),
        given[2],
    ]


def test_unsupported_is_no_label_of_the_three(claims):
    content = "claim,label\nA.,UNSUPPORTED\nB.,supported\nC.,made up\n"
    own = (("made up", "unsupported"),)
    assert claims("a.csv", content, check_labels=True, labels=own).claims == [
        Claim("1", "A.", unsupported=True),
        Claim("2", "B.", S),
        Claim("3", "C.", unsupported=True),
    ]


def test_an_answer_with_sources_is_checked_and_not_its_question(claims):
    row = {"question": "Why?", "text": "It rains.", "sources": ["It rains."]}
    assert claims("a.jsonl", lines(row)).claims[0].text == "It rains."


def test_a_set_knows_its_files(save, tmp_path):
    files = [save(f"week{n}.txt", "It rains.\n") for n in (1, 2)]
    assert read_claims(tmp_path).paths == read_claims(tmp_path / "w*.txt").paths == files
    with zipfile.ZipFile(archive := tmp_path / "all.zip", "w") as packed:
        for file in files:
            packed.write(file, file.name)
    assert read_claims(archive).paths == [archive]
