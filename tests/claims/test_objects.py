import json
from dataclasses import dataclass

import pyarrow as pa
import pytest

from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import read_claims
from kbkit.claims.sources import sources_of
from kbkit.errors import InputError
from kbkit.records import Claim, Document
from kbkit.sources.reading import read

TEXTS = ["It rains.", None, " ", "It snows."]
ROWS = {"claim": TEXTS, "label": ["mixed", None, None, "false"]}


@dataclass
class Page:
    """Has the fields of LangChain's document."""

    page_content: str
    metadata: dict
    id: str | None = None


def reused():
    row = {}
    for row["claim"] in TEXTS:
        yield row


def frame(library, kind, content):
    return lambda: getattr(pytest.importorskip(library), kind)(content)


@pytest.mark.parametrize(
    "make",
    [
        lambda: TEXTS,
        lambda: ["It rains.", float("nan"), "", Claim("", "It snows.")],
        reused,
        lambda: pa.table(ROWS),
        lambda: pa.table(ROWS).to_reader(),
        lambda: pa.table(ROWS)["claim"],
        lambda: pa.table(ROWS | {"at": pa.array([1] * 4, pa.timestamp("ns"))}),
        lambda: pa.array(TEXTS),
        frame("pandas", "DataFrame", ROWS),
        frame("pandas", "DataFrame", ROWS | {"mixed": [1, "a", None, []]}),
        frame("pandas", "Series", TEXTS),
        frame("polars", "DataFrame", ROWS),
        frame("polars", "Series", TEXTS),
    ],
)
def test_claims_line_up_with_what_was_given(make):
    found = [(claim.id, claim.text) for claim in read_claims(make()).claims]
    assert found == [("1", "It rains."), ("2", ""), ("3", ""), ("4", "It snows.")]


def test_what_cannot_be_scored_is_left_out_where_labels_count():
    claim_set = read_claims(pa.table(ROWS), ClaimOptions(check_labels=True))
    assert [claim.label for claim in claim_set.claims] == ["REFUTED"]
    assert claim_set.left_out == {"blank": 2, "half-true": 1}


def test_a_page_is_a_claim_with_its_metadata():
    assert read_claims(Page("A.", {"who": "Lee"}, "x")).claims == [
        Claim("x", "A.", None, {"who": "Lee"})
    ]


@pytest.mark.parametrize(
    "given", [pa.table({"text": ["It rains."]}), pa.array(["It rains."]), [Page("It rains.", {})]]
)
def test_the_same_objects_are_documents(given):
    assert [document.text for document in read(given)] == ["It rains."]


def sources(value):
    return sources_of(read_claims([{"id": "c7", "claim": "C.", "sources": value}]).claims[0])


GIVEN = ["One.", "", {"title": "T", "text": "Three.", "url": "u"}, {"id": 1, "text": "Four."}]


@pytest.mark.parametrize("spell", [list, json.dumps, repr])
def test_sources_are_numbered_by_their_place(spell):
    assert sources(spell(GIVEN)) == [
        Document("1", "", "One."),
        Document("3", "T", "Three.", {"url": "u"}),
        Document("1~2", "", "Four."),
    ]


@pytest.mark.parametrize("text", ["It rains, he said.", "[1] It rains.", "[1]", '["No"] he said.'])
def test_a_cell_of_plain_text_is_one_source(save, text):
    path = save("a.tsv", f"Claim\tSources\nC.\t{text}\nD.\t\n")
    assert list(map(sources_of, read_claims(path).claims)) == [[Document("1", "", text)], []]


def test_sources_may_be_documents():
    page, document = Page("One.", {"title": "T"}), Document("d", "", "Two.", {"year": 2020})
    assert sources([page, document]) == [Document("1", "T", "One."), document]
    assert sources_of(Claim("1", "C.")) is None


@pytest.mark.parametrize("value", [7, [["a"]], [{"url": "u"}], [{"text": 7}], '[{"text": "cut'])
def test_sources_of_the_wrong_shape_name_their_claim(value):
    with pytest.raises(InputError, match="sources of claim c7"):
        sources(value)
