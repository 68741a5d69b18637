import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.sources import blocks
from kbkit.sources.blocks import Cell, heading, item, joined, paragraph, properties, table


def test_items_follow_each_other_and_other_blocks_stand_apart():
    parts = [heading(2, "Fees"), "Due:", item("Rent", number=1), item("in\nMay", 1), "", "End."]
    assert joined(parts) == "## Fees\n\nDue:\n\n1. Rent\n    - in May\n\nEnd."
    assert paragraph("# of boats") == r"\# of boats"


def test_merged_cells_are_repeated_and_stacked_headers_joined():
    rows = [
        [Cell("Port", rows=2, is_header=True), Cell("Tide", columns=2, is_header=True)],
        [Cell("low", is_header=True), Cell("high", is_header=True)],
        [Cell("Hull", rows=2), "", "7|8"],
        [Cell("4", columns=2)],
    ]
    assert table(rows, "Tides").split("\n") == [
        "Tides",
        "| Port | Tide low | Tide high |",
        "|---|---|---|",
        r"| Hull |  | 7\|8 |",
        "| Hull | 4 | 4 |",
    ]


def test_a_row_across_the_table_captions_the_rows_below_it():
    rows = [["Port", "Low", "High"], [Cell("North", 99)], ["Hull", "1", "7"], [Cell("In m.", 3)]]
    assert table(rows) == "North\n| Port | Low | High |\n|---|---|---|\n| Hull | 1 | 7 |\n\nIn m."


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        ([["Port", "Range"], ["Hull", "7 m"]], "| Port | Range |"),
        ([["Port", "2020", "2021"], ["Hull", "7", "8"]], "| Port | 2020 | 2021 |"),
        ([["Hull", "1", "7"], ["Leith", "2", "5"]], "|  |  |  |"),
        ([["Born", "Hull"], ["Died", "Leith"]], "|  |  |"),
        ([[Cell("Name", is_header=True), "Ann"], [Cell("Age", is_header=True), "7"]], "|  |  |"),
    ],
)
def test_an_unmarked_first_row_is_the_header_only_if_it_looks_like_one(rows, header):
    assert table(rows).split("\n")[0] == header


def test_properties_have_an_empty_header():
    assert properties([("Born", "1961"), ("Died", "")]) == "|  |  |\n|---|---|\n| Born | 1961 |"


cells = st.builds(
    Cell,
    st.sampled_from(["", "a", "7", "b|c", "word " * 40]),
    st.sampled_from([-1, 1, 1, 2, 10**9]),
    st.sampled_from([0, 1, 1, 3, 10**9]),
    st.booleans(),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(cells, max_size=6), max_size=8))
def test_any_table_keeps_its_words_and_stays_in_proportion(rows):
    text = table(rows)
    given = [cell.text for row in rows for cell in row]
    assert all(
        each.strip().replace("|", "") in text.replace("\\", "").replace("|", "") for each in given
    )
    assert len(text) <= 4 * blocks.TABLE_GROWTH * sum(len(each) + 3 for each in given)
