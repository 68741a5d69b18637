import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbkit.records import Document


def pdf(*pages, info="", annotations=""):
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}>>"
        for name, font in (("F", "Courier"), ("B", "Courier-Bold"), ("H", "Helvetica"))
    )
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<<{info}>>",
    ]
    for content in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>/Annots[{annotations}]>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>"
    return f"{file}{table}{trailer}\nstartxref\n{len(file)}\n%%EOF"


def at(x, y, text, size=10, font="H"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET "


def lines(*texts, x=72, y=600):
    return "".join(at(x, y - 12 * row, text) for row, text in enumerate(texts) if text)


def up(text):
    """Raised text, inside the text of `at`."""
    return f") Tj /H 7 Tf 4 Ts ({text}) Tj /H 10 Tf 0 Ts ("


def rule(*ends):
    return "{} {} m {} {} l S ".format(*ends)


def cells(rows, by_column=False, y=600):
    placed = [
        (column * by_column, at(76 + 100 * column, y - 20 * row, text, font="H"))
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    ]
    return "".join(text for _, text in sorted(placed, key=lambda each: each[0]))


@pytest.fixture
def text_of(records):
    return lambda *pages, **more: records("a.pdf", pdf(*pages, **more))[0].text


def test_a_pdf_is_one_document_with_its_title_and_date(records):
    info = "/Title(Tides)/CreationDate(D:20210308120000Z)"
    content = pdf(lines("The tide rose 3-", "4 m in Novem-", "ber."), info=info)
    meta = {"date": "2021-03-08", "pages": 1}
    assert records("a", content) == [
        Document("a", "Tides", "The tide rose 3-4 m in November.", meta)
    ]
    assert "damaged" in records("a.pdf", content[:200])[0].cause


def test_a_pdf_may_follow_a_blank_line_and_placeholders_are_no_title_or_date(records):
    content = "\r\n" + pdf(lines("Rain."), info="/Title(a.doc)/CreationDate(D:19700101)")
    assert records("a.pdf", content) == [Document("a.pdf", "", "Rain.", {"pages": 1})]


def test_headings_and_lists_keep_their_places(records):
    page = at(72, 680, "Tides", 18) + at(72, 640, "Not allowed", font="B")
    page += lines("These are banned at", "low water:", "", "1. Digging for bait", "2. Driving")
    (document,) = records("a.pdf", pdf(page))
    assert document.title == "Tides"
    assert document.text == (
        "## Not allowed\n\nThese are banned at low water:\n\n1. Digging for bait\n2. Driving"
    )


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        ("cross-", "border", "cross-border"),
        ("improve-", "ment", "improvement"),
        ("self-", "published", "self-published"),
        ("Brack-", "water", "Brackwater"),
        ("Leeds-", "based", "Leeds-based"),
        ("Stoke-", "Orr", "Stoke-Orr"),
        ("6-", "week", "6-week"),
        ("pre-", "and", "pre- and"),
        ("REGU-", "LATION", "REGULATION"),
    ],
)
def test_only_the_typesetters_hyphen_goes(text_of, start, end, word):
    assert text_of(lines(f"It was the {start}", f"{end} one.")) == f"It was the {word} one."


def test_a_footnotes_mark_goes_and_an_exponent_stays(text_of):
    page = lines(f"It has 31{up(1)} berths, 10{up(5)} eels and 10{up(2)} cranes.")
    page += lines(f"{up(1)} In May.", f"{up(2)} Two are hired.", y=200)
    assert text_of(page) == (
        "It has 31 berths, 10^5 eels and 10 cranes.\n\n[1] In May.\n\n[2] Two are hired."
    )


@pytest.mark.parametrize("stroke", [rule(114, 603, 132, 603), "114 602.6 18 0.6 re f "])
def test_struck_text_goes_and_underlined_text_stays(text_of, stroke):
    page = at(72, 600, "Fee is 40 55 now.", font="F") + stroke + rule(132, 598, 144, 598)
    assert text_of(page) == "Fee is 55 now."


def test_an_annotation_strikes_text_out_too(text_of):
    note = "<</Subtype/StrikeOut/Rect[114 597 126 609]>>"
    assert text_of(at(72, 600, "Fee is 40 55.", font="F"), annotations=note) == "Fee is 55."


def test_a_sentence_runs_on_past_headers_numbers_and_notes(text_of):
    def page(number, body):
        return at(72, 760, f"Port report {number + 6}", 9) + body + at(300, 40, number, 9)

    first = lines("The divers went down at dawn and", "found that the old pier had lost")
    second = lines("14 of its piles, but that it does not", "lean, and that there is certainly no")
    note = at(72, 160, "Figures are rounded.", 7)
    assert text_of(page(1, first + note), page(2, second), page(3, lines("risk."))) == (
        "The divers went down at dawn and found that the old pier had lost 14 of its piles, but"
        " that it does not lean, and that there is certainly no risk.\n\nFigures are rounded."
    )


def test_headings_that_differ_by_the_pages_number_stay(text_of):
    pages = [
        at(72, 740, f"Ward {n}", font="B") + at(72, 700, f"It has {n * 7} beds.") for n in (1, 2)
    ]
    assert text_of(*pages) == "# Ward 1\n\nIt has 7 beds.\n\n# Ward 2\n\nIt has 14 beds."


@pytest.mark.parametrize("interleaved", [False, True])
def test_columns_are_read_one_after_the_other(text_of, interleaved):
    left = [
        "The ferry sails twice a day in",
        "summer and once in winter. It",
        "takes no cars, and it will",
    ]
    right = ["never take any. The pier was", "mended in spring with a grant", "from the county."]
    parts = [
        lines(text, x=x, y=600 - 12 * n)
        for x, own in ((72, left), (320, right))
        for n, text in enumerate(own)
    ]
    order = (0, 3, 1, 4, 2, 5) if interleaved else range(6)
    assert text_of("".join(parts[n] for n in order)) == " ".join(left + right)


ROWS = [
    ["Port", "Berths", "Cranes"],
    ["Hull", "", "12"],
    ["Old Leith", "9", "3"],
    ["Ayr", "4", "1"],
]
TABLE = "| Port | Berths | Cranes |\n|---|---|---|\n| Hull |  | 12 |"
TABLE += "\n| Old Leith | 9 | 3 |\n| Ayr | 4 | 1 |"
GRID = "".join(rule(72, y, 372, y) for y in range(534, 615, 20)) + "".join(
    rule(x, 534, x, 614) for x in range(72, 373, 100)
)


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("grid", ["", GRID], ids=["unruled", "ruled"])
def test_a_table_follows_its_caption_however_it_is_drawn(text_of, grid, by_column):
    page = at(72, 630, "Sizes:") + at(72, 480, "All are open.") + cells(ROWS, by_column) + grid
    assert text_of(page) == f"Sizes:\n\n{TABLE}\n\nAll are open."


def test_a_turned_page_reads_as_an_upright_one(text_of):
    assert text_of(f"0 1 -1 0 700 0 cm {cells(ROWS)}{GRID}") == TABLE


def test_a_table_goes_on_over_the_page(text_of):
    more = [["Oban", "2", "5"], ["Wick", "6", "7"]]
    assert text_of(cells(ROWS), cells(more)) == f"{TABLE}\n| Oban | 2 | 5 |\n| Wick | 6 | 7 |"


def test_the_numbers_of_lines_are_left_out(text_of):
    texts = [f"and the tenant shall keep the gate {letter}" for letter in "abcdefghijklmnop"]
    page = "".join(
        at(40, 600 - 12 * n, n + 1) + at(72, 600 - 12 * n, text) for n, text in enumerate(texts)
    )
    assert text_of(page) == " ".join(texts)


xs, ys = st.sampled_from(range(72, 400, 55)), st.sampled_from(range(500, 600, 12))
words = st.sampled_from(
    ["Port", "7", "1.", "-", "a", "2020", "it runs on and on and on, so it is long."]
)
marks = st.builds(at, xs, ys, words, st.sampled_from([0, 7, 10, 30]), st.sampled_from("HB"))
rules = st.builds(lambda x, y: rule(x - 3, 490, x - 3, 610) + rule(60, y - 3, 600, y - 3), xs, ys)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(marks | rules, max_size=30))
def test_any_layout_is_read_and_loses_no_word(text_of, parts):
    assert "Lighthouse" in text_of("".join(parts) + at(440, 548, "Lighthouse"))


def test_a_cell_may_have_several_lines(text_of):
    note = lines("Closed for the whole of the winter and", "most of the spring", x=276, y=592)
    page = cells([["Port", "Berths", "Note"]], y=610) + cells([["Hull", "4"]], y=580) + note
    page += cells([["Ayr", "2", "Open"]], y=560)
    assert "| Hull | 4 | Closed for the whole of the winter and most of the spring |" in text_of(
        page
    )
