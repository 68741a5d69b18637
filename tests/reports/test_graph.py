"""Decker's graph, as a real browser draws it."""

from itertools import combinations

import pytest

from kbkit.claims.reading import ClaimSet
from kbkit.records import Evidence, Explanation, Label, Verdict
from kbkit.reports.files import write_report
from kbkit.reports.of_verdicts import verdict_entry, verdict_report
from tests.reports.test_formats import MARKUP, browser, find, open_first_claim  # noqa: F401

FACTS = ["Whales breathe air.", f"{MARKUP} {'and so on ' * 80}"]
WHALES = Explanation(
    facts=[0.5, 0.1],
    concepts={"whale": 0.05, "breathe": 0.25, "fresh_air": 0.1, "<b>x</b>": 0.0},
    linked=["whale", "breathe"],
    edges=[("fresh_air", "UsedFor", "breathe"), ("whale", MARKUP, "fresh_air")],
    mentions=[("whale", 0), ("breathe", 0), ("whale", 1)],
)


def verdict_with(explanation):
    evidence = [Evidence("kb", "1", "", text, 0, len(text), {}, 0.9) for text in FACTS]
    probabilities = {Label.REFUTED: 1.0}
    return Verdict(
        "1", MARKUP, Label.REFUTED, probabilities, None, False, evidence, [], explanation
    )


@pytest.fixture
def draw(browser, tmp_path):  # noqa: F811
    def drawn(explanation):
        write_report(
            verdict_report([verdict_with(explanation)], ClaimSet("c", []), {}),
            tmp_path / "page.html",
        )
        browser.get((tmp_path / "page.html").as_uri())
        open_first_claim(browser)
        assert not browser.get_log("browser")
        return lambda selector: find(browser, f".integral {selector}")

    return drawn


def test_the_page_draws_every_node_and_edge_and_keeps_text_as_text(draw):
    parts = draw(WHALES)
    assert [len(parts(f"path.{kind}")) for kind in ("question", "concept", "fact")] == [6, 2, 3]
    names = [title.get_attribute("textContent") for title in parts("g.concept title")]
    assert names == ["breathe", "fresh air", "whale", "<b>x</b>"]
    assert [text.text for text in parts("g.fact text")][:2] == [FACTS[0], "50%"]
    assert len(parts("g.bridge")) == 2
    assert not parts("svg :is(b, img, script)")
    for one, other in combinations([box.rect for box in parts("rect")], 2):
        assert any(
            one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at]
            for at, size in (("x", "width"), ("y", "height"))
        )


def test_a_large_graph_is_cut_to_its_strongest_concepts_and_an_empty_one_is_not_drawn(draw):
    concepts = {f"c{number}": number / 19900 for number in range(200)}
    parts = draw(Explanation([], concepts, [], [("c0", "IsA", "c199")], []))
    assert len(parts("g.concept")) == 24
    assert "left out: 176" in parts("figcaption")[0].text
    assert not draw(Explanation([], {}, [], [], []))("svg")


def test_the_note_gives_the_attention_in_words():
    assert (
        "fact 1 50%, fact 2 10%, breathe 25%, fresh air 10%"
        in verdict_entry(verdict_with(WHALES)).note
    )
