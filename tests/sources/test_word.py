import io
import zipfile

import pytest

from kbkit.records import Document

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    ' xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
RAISED = '<w:vertAlign w:val="superscript"/>'


def docx(body, core="", **parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("docProps/core.xml", f"<core>{core}</core>")
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {SPACES}>{xml}</w:{name}>")
    return content.getvalue()


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*parts, style=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{style}</w:pPr>{runs}</w:p>"


def field(code, result, data=""):
    def step(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return step("begin", data) + code + step("separate") + result + step("end")


def cell(content, style=""):
    return f"<w:tc><w:tcPr>{style}</w:tcPr>{content}</w:tc>"


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in rows) + "</w:tbl>"


@pytest.fixture
def text_of(records):
    return lambda *body, **parts: records("a.docx", docx("".join(body), **parts))[0].text


@pytest.mark.parametrize("raised", [RAISED, '<w:position w:val="8"/>'])
def test_a_word_file_is_read_with_its_changes_accepted(records, raised):
    body = p("Tides", style='<w:pStyle w:val="Heading1"/>') + p(
        "They move ",
        "<w:del><w:r><w:delText>no</w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('never')}</w:moveFrom>",
        run("9", "<w:strike/>"),
        f"<w:ins>{run('1')}{run('0', '<w:position w:val="1"/>')}{run('5', raised)}</w:ins>",
        " t &lt;b&gt;.",
    )
    content = docx(body, "<created>2019-01-01</created><modified>2021-03-08T09:00:00Z</modified>")
    expected = Document("a", "Tides", "They move 10^5 t <b>.", {"date": "2021-03-08"})
    assert records("a", content) == [expected]
    assert "locked" in records("a.docx", b"\xd0\xcf\x11\xe0" + bytes(99))[0].cause


def test_fields_show_their_results_and_never_their_codes(text_of):
    choices = '<w:result w:val="1"/><w:listEntry w:val="red"/><w:listEntry w:val="green"/>'
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click here')}</w:sdt>"
    body = p(
        f'<w:fldSimple w:instr="DATE">{run("In May")}</w:fldSimple>',
        field("IF ", run(" buoy 8")),
        field("NOTEREF a", run("3", RAISED)),
        " was ",
        field("FORMDROPDOWN", "", f"<w:ffData><w:ddList>{choices}</w:ddList></w:ffData>"),
        prompt,
    )
    assert text_of(body) == "In May buoy 8 was green"


def test_text_that_a_style_hides_is_left_out(text_of):
    styles = """<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>"""
    shown = run("Open.", '<w:vanish w:val="0"/>')
    body = (
        p("Draft. ", shown, style='<w:pStyle w:val="B"/>'),
        p(run("No.", '<w:rStyle w:val="A"/>')),
    )
    assert text_of(*body, styles=styles) == "Open."


def test_an_equation_reads_as_typed(text_of):
    def term(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    half = f"<m:f>{term('num', 1)}{term('den', 2)}</m:f>"
    power = f"<m:sSup>{term('e', 10)}{term('sup', -4)}</m:sSup>"
    body = p("It is 7", f"<m:oMath>{half}</m:oMath>", " m, or ", f"<m:oMath>{power}</m:oMath>", ".")
    assert text_of(body) == "It is 7 1/2 m, or 10^-4."


def test_notes_follow_the_text_without_their_marks(text_of):
    def mark(id, style=""):
        return f'<w:r><w:rPr>{style}</w:rPr><w:footnoteReference w:id="{id}"/></w:r>'

    notes = "".join(f'<w:footnote w:id="{id}">{p(f"Note {id}.")}</w:footnote>' for id in "12")
    body = p("It has 31", mark(1), mark(2, "<w:vanish/>"), " berths.")
    assert text_of(body, footnotes=notes) == "It has 31 berths.\n\nNote 1."


def test_items_get_the_numbers_that_word_shows(text_of):
    numbering = """<w:abstractNum w:abstractNumId="0">
        <w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/></w:lvl>
        <w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>
        </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"""
    body = (
        p(text, style=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')
        for text, level in [("Banned", 0), ("nets", 1), ("traps", 1), ("Allowed", 0), ("rods", 1)]
    )
    assert text_of(*body, numbering=numbering) == (
        "4. Banned\n    - 4(i) nets\n    - 4(ii) traps\n5. Allowed\n    - 5(i) rods"
    )


def test_a_table_repeats_its_merged_cells(text_of):
    body = table(
        [cell(p(text)) for text in ("Port", "Low", "High")],
        [cell(p("Hull"), '<w:vMerge w:val="restart"/>'), cell(p()), cell(p("7"))],
        [cell(p(), "<w:vMerge/>"), cell(p("4"), '<w:gridSpan w:val="2"/>')],
    )
    assert (
        text_of(body) == "| Port | Low | High |\n|---|---|---|\n| Hull |  | 7 |\n| Hull | 4 | 4 |"
    )


def test_tables_nested_past_the_limit_are_refused(records):
    body = p("Deep.")
    for depth in range(40):
        body = table([cell(body, '<w:gridSpan w:val="999999999"/>')])
        if depth == 20:
            assert records("a.docx", docx(body))[0].text == "Deep."
    assert "nested more than 100" in records("b.docx", docx(body))[0].cause
