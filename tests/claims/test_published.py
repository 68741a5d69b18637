import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import read_claims

S, R, N = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"


def labels(source, **options):
    return [claim.label for claim in read_claims(source, ClaimOptions(**options)).claims]


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_liar_has_no_header_and_six_grades(save, separator):
    grades = ["TRUE", "pants-fire", "half-true", "mostly-true"]
    rows = [
        [
            f"{n}.json",
            grade,
            'Says "no" to tolls.',
            "roads",
            "kim",
            "",
            "",
            "none",
            *"00100",
            "text",
        ]
        for n, grade in enumerate(grades)
    ]
    path = save("valid.tsv", "LIAR\n" + "".join(separator.join(row) + "\n" for row in rows))
    first = read_claims(path).claims[0]
    assert (first.id, first.text, first.meta["speaker"]) == ("0.json", 'Says "no" to tolls.', "kim")
    assert labels(path) == [S, R, None]
    assert labels(path, check_labels=True) == [S, R]
    assert labels(path, check_labels=True, labels=(("mostly true", "true"),)) == [S, R, S]


@pytest.mark.parametrize("spellings", [("SUPPORTED", "NOT_SUPPORTED", None), (1, 0, -1)])
def test_hover_does_not_tell_refuted_from_open(spellings):
    rows = [{"claim": "C.", "label": label, "num_hops": 2} for label in spellings]
    found = read_claims(rows, ClaimOptions(check_labels=True)).claims
    assert [(one.label, one.unsupported) for one in found] == [(S, False), (R, True), (None, False)]


def climate(*numbers_and_votes):
    return [
        {"claim": "C.", "claim_label": number, "evidences": [{"votes": [vote, vote, None]}]}
        for number, vote in numbers_and_votes
    ]


def test_climate_fever_numbers_from_supported():
    rows = climate((0, "SUPPORTS"), (1, "REFUTES"), (3, None))
    assert labels(rows[:2]) == labels(rows, check_labels=True) == [S, R]
    assert labels(rows[:2], labels=(("0", "nei"),)) == [N, R]


def test_a_copy_of_climate_fever_with_other_numbers_follows_its_votes():
    assert labels(climate((2, "SUPPORTS"), (0, "REFUTES"), (1, "NOT_ENOUGH_INFO"))) == [S, R, N]


def test_hugging_faces_parquet_names_its_classes(tmp_path):
    about = {"info": {"features": {"label": {"names": ["true", "false"], "_type": "ClassLabel"}}}}
    table = pa.table({"claim": ["A.", "B."], "label": [0, 1]})
    table = table.replace_schema_metadata({"huggingface": json.dumps(about)})
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert labels(path) == [S, R]


def review(claim, rating):
    return {
        "@type": "ClaimReview",
        "claimReviewed": claim,
        "reviewRating": {"@type": "Rating", "alternateName": rating},
        "itemReviewed": {"author": {"name": "Kim"}, "datePublished": "2024-03-01"},
    }


RATED = {"A.": "Correct", "B.": "Four Pinocchios", "C.": "Unproven", "D.": "Needs context"}
REVIEWS = [review(*pair) for pair in RATED.items()]
SEARCHED = [{"text": text, "claimReview": [{"textualRating": one}]} for text, one in RATED.items()]
ITEMS = [{"@type": "DataFeedItem", "item": item} for item in (REVIEWS[:3], None, REVIEWS[3:])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(REVIEWS)),
        ("a.jsonld", json.dumps({"@graph": [{"@type": "WebPage"}, *REVIEWS]}, indent=1)),
        ("a.json", json.dumps({"@type": "DataFeed", "dataFeedElement": ITEMS}, indent=1)),
        ("a.json", json.dumps({"claims": SEARCHED, "nextPageToken": "x"}, indent=1)),
        ("a.csv", "claimReviewed,textualRating\n" + "\n".join(map(",".join, RATED.items()))),
        ("a.csv", "claim_text,review_rating\n" + "\n".join(map(",".join, RATED.items()))),
    ],
    ids=["list", "graph", "feed", "api", "table", "hugging-face"],
)
def test_a_fact_checks_rating_is_its_label(save, name, content):
    path = save(name, content)
    found = [(claim.text, claim.label) for claim in read_claims(path).claims]
    assert found == [("A.", S), ("B.", R), ("C.", N), ("D.", None)]
    checked = read_claims(path, ClaimOptions(check_labels=True))
    assert checked.left_out == {"rated neither true nor false": 1}
    assert labels(path, labels=(("needs context", "refuted"),))[3] == R


def test_a_fact_check_keeps_who_said_it_and_when():
    assert read_claims(REVIEWS).claims[0].meta == {"claimant": "Kim", "claim_date": "2024-03-01"}


def test_several_reviews_of_a_claim_give_one_label():
    rows = [
        {"text": "C.", "claimReview": [{"textualRating": rating} for rating in ratings]}
        for ratings in (["False", "Pants on Fire"], ["True", "False"])
    ]
    found = read_claims(rows, ClaimOptions(check_labels=True))
    assert ([claim.label for claim in found.claims], found.left_out) == ([R], {"disputed": 1})
