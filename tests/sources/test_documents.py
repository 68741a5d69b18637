import io
import subprocess
import sys
import textwrap
import zipfile
from email.message import EmailMessage

import pytest

from kbkit.records import Document
from kbkit.sources import formats


def _shown(line):
    return line if line.endswith(("Tf", "T*", "Tj")) else f"({line}) Tj T*"


def pdf(*lines):
    content = "BT /F 12 Tf 14 TL 72 720 Td " + " ".join(map(_shown, lines)) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        "<</Title(Tides)>>",
    ]
    file, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{file}{table}trailer<</Size 6/Root 1 0 R/Info 5 0 R>>\nstartxref\n{len(file)}\n%%EOF"


def test_a_pdf_is_one_document_with_its_lines_joined(records):
    content = pdf("The tide rose 3-", "4 m in Novem-", "ber.")
    (document,) = records("a", content)
    assert (document.title, document.text) == ("Tides", "The tide rose 3-4 m in November.")
    assert "damaged" in records("a.pdf", content[:200])[0].cause


def test_a_pdfs_headings_and_paragraphs_stay_apart(records):
    body = ["Ships made cross-", "border trips to", "Hull", "T*", "None sank."]
    (document,) = records("a.pdf", pdf("/F 18 Tf", "Tides", "/F 12 Tf", *body))
    assert document.text == "Ships made cross-border trips to Hull\n\nNone sank."


def test_a_pdf_may_follow_a_blank_line_and_its_file_name_is_no_title(records):
    content = "\r\n" + pdf("Rain.").replace("Tides", "a.doc")
    assert records("a.pdf", content) == [Document("a.pdf", "", "Rain.", {"pages": 1})]


def test_a_pdfs_power_of_ten_is_not_run_together(records):
    content = pdf("(In 105 ports, 10) Tj /F 8 Tf 4 Ts (5) Tj /F 12 Tf 0 Ts ( ships.) Tj")
    assert records("a.pdf", content)[0].text == "In 105 ports, 10^5 ships."


@pytest.mark.parametrize(
    "raised", ['<w:vertAlign w:val="superscript"/>', '<w:position w:val="8"/>']
)
def test_a_word_file_is_read_with_its_changes_accepted(records, raised):
    def run(text, style=""):
        return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    cells = "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in ("Hull", "7 m"))
    body = f"""<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Tides")}</w:p>
        <w:p>{run("They move ")}<w:del><w:r><w:delText>no</w:delText></w:r></w:del>
        {run("9", "<w:strike/>")}
        <w:ins>{run("1")}{run("0", '<w:position w:val="1"/>')}{run("5", raised)}</w:ins>
        {run(" t &lt;b&gt;.")}</w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"""
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>',
        )
    text = "They move 10^5 t <b>.\n\nHull; 7 m"
    assert records("a", content.getvalue()) == [Document("a", "Tides", text)]
    assert "locked" in records("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99))[0].cause


def test_rtf_loses_its_markup(records):
    content = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\b Caf\'e9}\par Wet \u-10179?\u-8704?\par}"
    assert records("a.doc", content) == [Document("a.doc", "", "Café\n\nWet 😀")]


def test_rtf_loses_struck_text_and_keeps_its_exponents(records):
    content = r"{\rtf1 Of {\deleted\b 4}7, \strike no\strike0 10{\super\b 5} m{\super 2} \\strike}"
    assert records("a.rtf", content)[0].text == r"Of 7, 10^5 m2 \strike"
    assert records("b.rtf", r"{\rtf1 1{\up1 0}{\up8 5}}")[0].text == "10^5"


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
