import subprocess
import sys
import textwrap

import pytest

from kbkit.records import Document
from kbkit.sources import formats


def pdf(*lines):
    content = "BT /F 12 Tf 14 TL 72 720 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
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
    text = "They rise 2 * 3 m in spring if x < 4.\n\nPort; Range\n\nHull; 7 m"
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
        "print(*{'lxml', 'numpy', 'openpyxl', 'pyarrow', 'trafilatura'} & set(sys.modules))"
    )
    path = save("a.jsonl", '{"text": "a"}')
    assert subprocess.check_output([sys.executable, "-c", program, path]).strip() == b""
