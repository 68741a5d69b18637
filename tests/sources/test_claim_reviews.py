import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.errors import InputError
from kbkit.records import Label
from kbkit.sources.layouts.claimreview import finding
from kbkit.sources.pieces import Filtered
from kbkit.sources.ratings import rating_label, scale_label
from kbkit.text.sentences import sentence_spans

CLAIM, URL = "The mill was sold.", "https://desk.example/mill"
REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": CLAIM,
    "url": URL,
    "datePublished": "2023-04-05",
    "author": {"@type": "Organization", "name": "Desk"},
    "itemReviewed": {"@type": "Claim", "author": [{"name": "A post"}]},
    "reviewRating": {"ratingValue": "1", "alternateName": "Pants on Fire!"},
}
GOOGLE = {"url": URL, "reviewDate": "2023-04-05", "textualRating": "Pants on Fire!"}
GOOGLE |= {"publisher": {"name": "Desk", "site": "desk.example"}}
GRAPH = [
    {"@type": "WebPage", "description": CLAIM},
    REVIEW | {"author": {"@id": "#desk"}},
    {"@id": "#desk", "name": "Desk"},
]
CELLS = [CLAIM, "A post", "2023-04-05", "Pants on Fire!", "Desk", URL]


def table(header, *rows):
    csv.writer(text := io.StringIO()).writerows([header.split(), *rows])
    return text.getvalue()


SHAPES = [
    REVIEW,
    [REVIEW],
    {"@context": "https://schema.org", "@graph": GRAPH},
    {"@type": "DataFeed", "dataFeedElement": [{"@type": "DataFeedItem", "item": [REVIEW]}]},
    {"claims": [{"text": CLAIM, "claimant": "A post", "claimReview": [GOOGLE]}]},
]
FILES = [("a.json", json.dumps(shape, indent=indent)) for shape in SHAPES for indent in (None, 1)]
FILES += [
    ("a.csv", table("Claim Claimant Date Rating Reviewer URL", CELLS)),
    ("a.csv", table("text claimant date verdict reviewer link", CELLS)),
    ("a.csv", table("text claimant reviewDate textualRating publisher.name url", CELLS)),
    (
        "a.csv",
        table("claim_text claim_author_name review_date review_rating reviewer_name url", CELLS),
    ),
    ("a.csv", table("text claimant claimReview", [CLAIM, "A post", [GOOGLE]])),
    ("a.csv", table(" ".join(REVIEW), REVIEW.values())),
]


@pytest.mark.parametrize(("name", "content"), FILES)
def test_every_shape_of_a_fact_check_gives_the_same_finding(records, name, content):
    (document,) = records(name, content)
    assert (document.title, document.text) == ("Desk", "It is false that the mill was sold.")
    assert document.meta == {
        "claim": CLAIM,
        "rating": "Pants on Fire!",
        "claimant": "A post",
        "date": "2023-04-05",
        "url": URL,
        "source": "Desk",
    }


def test_each_review_of_a_claim_is_a_document_and_an_empty_item_is_counted(records):
    other = GOOGLE | {"textualRating": "Half true", "url": "https://other.example/1"}
    first, second = records("a", json.dumps({"text": CLAIM, "claimReview": [GOOGLE, other]}))
    assert first.id != second.id
    assert second.text == "The reviewer was asked whether the mill was sold."
    assert records("a", '{"@type": "DataFeedItem", "item": null}') == [Filtered("no fact-check")]


def test_claim_sets_and_product_reviews_are_no_fact_checks(records):
    with pytest.raises(InputError, match="no text field"):
        records("a.csv", table("claim verdict url", [CLAIM, "true", URL]))
    assert records("a.csv", table("text rating reviewer", ["Good.", 5, "R"]))[0].text == "Good."


@pytest.mark.parametrize(
    ("label", "ratings"),
    [
        (Label.SUPPORTED, "TRUE|This is correct. It was 12.|Doğru"),
        (Label.REFUTED, "Not true|Four Pinocchios|False - it was 12|FAŁSZ|That’s wrong."),
        (None, "Mostly true|Half-True|True. But it misleads|True, in part|Satire|False/True|"),
    ],
)
def test_only_a_plain_rating_settles_a_claim(label, ratings):
    assert {rating_label(rating) for rating in ratings.split("|")} == {label}


def test_a_number_settles_a_claim_only_at_an_end_of_its_scale():
    scales = [("5", "", ""), ("5", "1", "5"), ("3", "5", "1"), ("-1", "-1", "-1"), ("", "", "")]
    assert [scale_label(*one) for one in scales] == [Label.SUPPORTED, Label.REFUTED, *[None] * 3]


SENTENCES = ["The mill was sold.", "Bo paid £4!", "Who knew?", '"It is gone."', "Dr. Ek said so"]


@given(st.lists(st.sampled_from(SENTENCES), min_size=2))
def test_no_part_of_a_false_claim_is_a_sentence_of_its_own(sentences):
    text = finding(" ".join(sentences), Label.REFUTED)
    assert all(text.startswith("It is false that ", start) for start, _ in sentence_spans(text))


def test_questions_get_answers_and_quotes_go():
    assert finding("Was the mill sold?", Label.REFUTED) == "Was the mill sold?\n\nNo."
    assert finding("Says “Bo won.”", Label.SUPPORTED) == "It is true that Bo won."
