import subprocess
import sys
import textwrap
from email.message import EmailMessage

import pytest

from kbkit.records import Document
from kbkit.sources import formats


def test_rtf_loses_its_markup(records):
    content = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\b Caf\'e9}\par Wet \u-10179?\u-8704?\par}"
    assert records("a.doc", content) == [Document("a.doc", "", "Café\n\nWet 😀")]


def test_rtf_loses_struck_text_and_keeps_its_exponents(records):
    content = r"{\rtf1 Of {\deleted\b 4}7, \strike no\strike0 10{\super\b 5} m{\super 2} \\strike}"
    assert records("a.rtf", content)[0].text == r"Of 7, 10^5 m2 \strike"
    assert records("b.rtf", r"{\rtf1 1{\up1 0}{\up8 5}}")[0].text == "10^5"


def test_rtf_keeps_its_structure_notes_and_date(records):
    content = r"""{\rtf1{\info{\revtim\yr2021\mo3\dy8}}\pard\outlinelevel1 Fees\par
        \pard It has 31{\super\chftn}{\footnote\pard In May.} {\v secret {\b old} }berths:\par
        {\listtext\'b7\tab}Wet\par
        \trowd\cellx1\cellx2\cellx3\intbl Boat\cell Day\cell Week\cell\row
        \trowd\cellx1\cellx3\intbl Skiff\cell 9\cell\row\pard}"""
    table = "| Boat | Day | Week |\n|---|---|---|\n| Skiff | 9 | 9 |"
    text = f"## Fees\n\nIt has 31 berths:\n\n- Wet\n\n{table}\n\nIn May."
    assert records("a.rtf", content) == [Document("a.rtf", "", text, {"date": "2021-03-08"})]


def test_a_plain_mail_keeps_its_lists_and_quotations(records):
    content = "Subject: x\n\nBring:\n* two\n  oars\n* ice\n\n> It is not\n> far.\n"
    assert records("a.eml", content)[0].text == "Bring:\n\n- two oars\n- ice\n\n> It is not far."


def test_a_feeds_entry_may_have_only_a_media_description(records):
    content = """<rss xmlns:m="http://search.yahoo.com/mrss/"><channel><item><guid>1</guid>
        <m:content><m:description>A new pier.</m:description></m:content></item></channel></rss>"""
    assert records("a.rss", content)[0].text == "A new pier."


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "5*6*7 and 2**3 or 4**5 *are* __init__ of List<Item>",
            "5*6*7 and 2**3 or 4**5 are __init__ of List<Item>",
        ),
        ("It has ~~30~~ 31[^a] berths.\n\n[^a]: Roughly.", "It has 31 berths.\n\n[a] Roughly."),
        ("It has 31[2](#note) [berths][b].\n\n[b]: https://a.example", "It has 31 berths."),
        ("Myth: It\nleaks.\n**Fact:** No.", "Myth: It leaks.\n\nFact: No."),
        ("Fees\n---\n* a\n  1) b", "## Fees\n\n- a\n    1. b"),
    ],
)
def test_markdown_reads_as_it_was_meant(records, source, text):
    assert records("a.md", source)[0].text == text


@pytest.mark.parametrize("name", ["a.html", "a.eml", "a.md"])
def test_a_corrected_number_is_not_run_together_with_the_old_one(records, name):
    head = "Content-Type: text/html\n\n" * (name == "a.eml")
    content = f"{head}<p>It hurt <del>4</del><strike>5</strike>7 people.</p>"
    assert records(name, content)[0].text == "It hurt 7 people."


def test_a_mail_gives_all_the_text_that_it_shows(records):
    mail = EmailMessage()
    mail.set_content("\n")
    markup = (
        '<head id=a><meta></head><main><![if x]><td nowrap a="b"c>Before.</td><![endif]></main>'
    )
    mail.add_alternative(markup, subtype="html")
    mail.add_attachment(b"\0", maintype="image", subtype="png", disposition="inline")
    mail.add_attachment("After.", disposition="inline")
    mail.add_attachment("Attached.", filename="a.txt")
    assert records("a.eml", bytes(mail))[0].text == "Before.\n\nAfter."


@pytest.mark.parametrize(
    ("body", "subtype"),
    [("The café\nis open.", "plain"), ("<head><title>x</title></head>The café is open.", "html")],
)
def test_a_mail_gives_its_subject_date_and_body(records, body, subtype):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Café", "desk@coast.example"
    mail["Date"] = "Mon, 08 Mar 2021 23:00:00 -0500"
    mail.set_content(body, subtype=subtype, charset="latin-1", cte="base64")
    mail.add_attachment(b"\0", maintype="image", subtype="png")
    meta = {"date": "2021-03-08", "source": "desk@coast.example"}
    assert records("a.eml", bytes(mail)) == [Document("a.eml", "Café", "The café is open.", meta)]


def test_markdown_loses_its_markup_and_keeps_its_front_matter(records):
    content = """\
        ---
        date: "2020-01-02"
        ---
        # Tides

        They **rise** 2 * 3 m in [spring](https://a.example) if x < 4.
        ![A chart](chart.png)

        | Port | Range |
        |------|-------|
        | Hull | 7 m   |
        """
    text = "They rise 2 * 3 m in spring if x < 4.\n\n| Port | Range |\n|---|---|\n| Hull | 7 m |"
    assert records("a.md", textwrap.dedent(content)) == [
        Document("a.md", "Tides", text, {"date": "2020-01-02"})
    ]


@pytest.mark.parametrize("text", ["[1] A note.", "{braces} too", "<3 this", '["Yes"] he said'])
def test_text_that_starts_like_another_format_is_text(records, text):
    assert records("a.txt", text) == [Document("a.txt", "", text)]


PLUGIN = """
from kbkit.records import Document
from kbkit.sources.cutting import cut_pieces

def recognises(file):
    return file.head.startswith(b"SHOUT")

def split(file, options):
    return cut_pieces("shout", file, options)

def parse(piece, options):
    return [Document("", "", line.lower()) for line in piece.payload.decode().splitlines()]
"""


def test_another_package_adds_a_format(records, save, tmp_path, monkeypatch, request):
    save("site/shouting.py", PLUGIN)
    save("site/shouting-1.dist-info/METADATA", "Name: shouting\nVersion: 1\n")
    save("site/shouting-1.dist-info/entry_points.txt", "[kbkit.formats]\nshout = shouting\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    formats.plugins.cache_clear()
    request.addfinalizer(formats.plugins.cache_clear)
    assert [document.text for document in records("a", "SHOUT\nHEY")] == ["shout", "hey"]
    assert records("a", "HEY", format="shout")[0].text == "hey"


def test_reading_json_lines_loads_no_heavy_library(save):
    program = (
        "import sys; from kbkit.sources.reading import read; list(read(sys.argv[1]));"
        "print(*{'lxml', 'numpy', 'python_calamine', 'pyarrow', 'trafilatura'} & set(sys.modules))"
    )
    path = save("a.jsonl", '{"text": "a"}')
    assert subprocess.check_output([sys.executable, "-c", program, path]).strip() == b""


def test_markdown_nested_past_the_limit_is_refused_and_not_cut(records):
    assert records("a.md", ">" * 90 + " Deep.")[0].text == "Deep."
    assert "nested more than 100" in records("b.md", ">" * 120 + " Deep.")[0].cause
