import json

import pytest

from kbkit.records import Document

SHORT = "The lock is shut."
LONG = "The lock at Elm was shut on Monday for new gates. Boats must wait until June."


def read_one(records, **fields):
    (document,) = records("a.jsonl", json.dumps(fields))
    return document


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("report", LONG),
        ("reviewText", LONG),
        ("page_html", f"<p>{LONG}</p>"),
        ("parts", LONG.replace(". ", ".|").split("|")),
    ],
)
def test_a_summary_never_hides_the_body(records, name, body):
    document = read_one(records, summary=SHORT, desk="local", **{name: body})
    assert document == Document("", "", f"{SHORT}\n\n{LONG}", {"desk": "local"})
    assert read_one(records, description="", **{name: body}).text == LONG


def test_of_the_lesser_names_the_longest_text_wins(records):
    assert read_one(records, article=12, document="B-7", description=LONG).text == LONG
    assert read_one(records, abstract=SHORT, article=LONG).meta == {"abstract": SHORT}
    assert read_one(records, text=None, body=LONG).text == LONG


def test_remarks_and_lists_are_not_taken_for_the_body(records):
    others = {"editor_notes": LONG, "people": "Ek, Bo; Ash, Li; Oak, Jo; Elm, Al; Fir, Cy"}
    assert read_one(records, summary=SHORT, **others) == Document("", "", SHORT, others)
    assert read_one(records, abstract=SHORT, grant=LONG).text == SHORT


def test_a_longer_field_that_is_not_read_gets_one_warning(records, caplog):
    assert read_one(records, text=LONG, summary=SHORT, notes=LONG * 2).text == LONG
    assert not caplog.messages
    found = records("a.csv", "text,full_text\n" + f"{SHORT},{LONG}\n" * 3)
    assert [document.text for document in found] == [SHORT] * 3
    (warning,) = caplog.messages
    assert "'full_text' is longer" in warning


def test_a_structured_abstract_keeps_its_labels(records):
    text = read_one(records, abstract={"Methods": LONG, "Results": LONG}).text
    assert text == f"Methods: {LONG}\n\nResults: {LONG}"


def test_a_question_goes_before_its_answer_and_asserts_nothing(records):
    content = (
        "Help desk\nTopic;Question;Answer\nboats;Is it open?;No.\nboats;It leaks. Why?;Age.\n;Who?;"
    )
    assert records("faq.csv", content) == [
        Document("", "", "Is it open?\n\nNo.", {"Topic": "boats"}),
        Document("", "", "# It leaks. Why?\n\nAge.", {"Topic": "boats"}),
        Document("", "", "", {"Topic": ""}),
    ]
    faqs = {"faqs": [{"question": "Is it open?", "answer": True}]}
    assert records("a.json", json.dumps(faqs))[0].text == "Is it open?\n\nYes."
    assert read_one(records, question="Is it?", answer="No", passage=LONG).text == LONG
