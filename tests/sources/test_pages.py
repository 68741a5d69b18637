import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.sources.markup import plain_text
from kbkit.sources.pages.reading import fragment_text

PROSE = [
    "The harbour trust met on Monday and heard from the engineers who had looked at the old wall.",
    "Its members asked about the cost of the work, the time it would take and its noise.",
    "A second meeting will be held in the autumn, when the trust expects to have three offers.",
]
BODY = "".join(f"<p>{each}</p>" for each in PROSE)


@pytest.fixture
def page(records):
    def read(article, head=""):
        markup = f"""<html><head><title>The wall</title>{head}</head><body>
            <div class="menu"><a href="/">Fees</a></div><main>{article}</main>
            <footer><p>All rights are reserved.</p></footer></body></html>"""
        return records("a.html", markup)[0]

    return read


def test_a_page_keeps_its_lead_and_the_parts_of_its_body(page):
    article = f"""<header><h1>The wall</h1><p class="dek">It will cost less than feared</p></header>
        <div class="story-body">{BODY}</div><div class="promo"><p>Subscribe today.</p></div>
        <div class="story-body"><p>Work starts on <time>3 May</time>.</p></div>"""
    expected = ["It will cost less than feared", *PROSE, "Work starts on 3 May."]
    assert page(article).text == "\n\n".join(expected)


def test_a_page_keeps_its_headings_short_lists_and_tables(page):
    article = f"""<article>{BODY}<h2>Fees</h2><p>Not charged:</p><ul><li>Oars<li>Ice</ul>
        <table><tr><th>Boat<th>Day<th>Week<tr><td>Skiff<td><td>9</table></article>"""
    assert page(article).text.removeprefix("\n\n".join(PROSE)) == (
        "\n\n## Fees\n\nNot charged:\n\n- Oars\n- Ice\n\n"
        "| Boat | Day | Week |\n|---|---|---|\n| Skiff |  | 9 |"
    )


CLAIM = "The trust has sold the harbour wall"
RATING = {"claimReviewed": CLAIM, "reviewRating": {"alternateName": "False"}}
LINKED = f'<script type="application/ld+json">{json.dumps({"@graph": [RATING]})}</script>'
MICRODATA = f"""<div itemscope itemtype="https://schema.org/ClaimReview">
    <meta itemprop="claimReviewed" content="{CLAIM}"><span itemprop="reviewRating" itemscope>
    <meta itemprop="alternateName" content="False"></span></div>"""


@pytest.mark.parametrize("review", [LINKED, MICRODATA], ids=["JSON-LD", "microdata"])
def test_a_fact_check_does_not_state_the_claim_that_it_debunks(page, review):
    denial = "The trust has not sold the harbour wall."
    text = page(f"<article>{review}<p>Claim: “{CLAIM}.”</p>{BODY}<p>{denial}</p></article>").text
    assert text == "\n\n".join([f"It is false that t{CLAIM[1:]}.", *PROSE, denial])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<ol start="3"><li>a<ul><li><p>b<p>c</ul><li value=7>d</ol>', "3. a\n    - b; c\n7. d"),
        ("<dl><dt>Draught<dd>2 m<dt>Is it free?<dd>No.</dl>", "Draught: 2 m\n\nIs it free?\n\nNo."),
        ("<details><summary>Myth</summary>It leaks.</details>", "Myth: It leaks."),
        ("<p><b>Myths</b><p>It is not<br>open.<br>Go.", "###### Myths\n\nIt is not open.\n\nGo."),
        ("<table><tr><td><h2>News</h2><td><p>One.<p>Two.</table>", "## News\n\nOne.\n\nTwo."),
        (
            "<table><tr><th>Built<td>1871<tr><th>By<td>Lee</table>",
            "|  |  |\n|---|---|\n| Built | 1871 |\n| By | Lee |",
        ),
        (
            "<table>Loose<tr><td>a<td>b<tr><td>c</td>stray<td>d</table>",
            "Loose\n\na\n\nb\n\nc\n\nstray\n\nd",
        ),
        ('<p>£<span style="text-decoration: line-through">4</span>7<i hidden>0</i>', "£7"),
        ('<p>31<a href="#note-1">1</a> boats, see <a href="#note-2">2</a>', "31 boats, see 2"),
        ("<p>7<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> har&shy;bours", "7 1/2 harbours"),
        ("<pre># a comment</pre>", r"\# a comment"),
    ],
)
def test_html_reads_as_it_is_shown(markup, text):
    assert fragment_text(markup) == text


@pytest.mark.parametrize("read", [fragment_text, plain_text])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2 × 10<sup>-3</sup> of 5<sup>2</sup> m<sup>2</sup>", "2 × 10^-3 of 5^2 m2"),
        ("7<sup>1</sup>/<sub>2</sub> on the 3<sup>rd</sup>", "7 1/2 on the 3rd"),
        (
            "in 2019<sup>4</sup>, 31<sup>2,3</sup> or 8<sup>*</sup>.<sup>5</sup>",
            "in 2019, 31 or 8.",
        ),
        ('31<sup><a href="notes.html">2</a></sup> boats', "31 boats"),
        ("<p>31<sup>2</sup> boats</p><p><sup>2</sup>In May.</p>", "31 boats\n\n[2] In May."),
        ("<p><sup>14</sup>C dates</p>", "14C dates"),
    ],
)
def test_raised_text_never_joins_a_number(read, markup, text):
    assert read(markup) == text


def test_a_page_nested_past_the_limit_is_refused(records):
    assert records("a.html", "<html>" + "<ul><li>a" * 120)[0].text.count("- a") == 120
    assert "250 levels" in records("b.html", "<html>" + "<ul><li>a" * 130)[0].cause


TAGS = ["table", "tr", "td", "th rowspan=99999 colspan=99999", "thead", "caption", "ul", "ol", "li"]
TAGS += ["dl", "dt", "dd", "h2", "p", "b", "br", "details", "summary", "pre"]
tags = st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(tags | st.none(), max_size=30))
def test_malformed_html_loses_no_word(parts):
    text = fragment_text("<div>" + "".join(part or f" w{at}x " for at, part in enumerate(parts)))
    assert all(f"w{at}x" in text for at, part in enumerate(parts) if part is None)


def test_a_page_with_huge_spans_is_read_plainly(page):
    rows = "".join(f"<tr><td colspan=9999 rowspan=9999>Berth {n}<td>free" for n in range(200))
    text = page(f"{BODY}<table>{rows}</table>").text
    assert text.endswith("\n\nBerth 198; free\n\nBerth 199; free")
