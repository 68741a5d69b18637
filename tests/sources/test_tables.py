import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.claims.reading import read_claims
from kbkit.errors import InputError
from kbkit.records import Document
from kbkit.sources import rows as row_cutting
from kbkit.sources.reading import read

CLEAN = 'id,title,text\n007,NaN,"Café “Müller” costs €3, or\nless."\n8,,Rain.\n'
EXPECTED = [Document("007", "NaN", "Café “Müller” costs €3, or\nless."), Document("8", "", "Rain.")]


def separated(mark):
    return CLEAN.replace(", ", "\0").replace(",", mark).replace("\0", ", ")


AS_SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": separated("\t").encode("utf-16"),
    "UTF-16, big end first": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "semicolons": "sep=;\n" + separated(";"),
    "spaces": separated(", "),
    "header case": CLEAN.replace("id,title,text", "ID,Title ,TEXT"),
    "title rows": "Text,,\nExported 2020,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n8", "\n,,\n\n \n8") + "\n\n",
    "trailing separators": CLEAN.replace("text\n", "text,\n").replace('"\n', '",\n'),
    "repeated header": CLEAN.replace("\n8", "\nid,title,text\n8"),
}


@pytest.mark.parametrize("variant", AS_SAVED)
@pytest.mark.parametrize("name", ["a.csv", "unnamed"])
def test_a_table_as_people_save_it_gives_the_clean_result(records, save, name, variant):
    assert records(name, AS_SAVED[variant]) == EXPECTED
    claims = read_claims(save(name, AS_SAVED[variant])).claims
    assert [(claim.id, claim.text) for claim in claims] == [(d.id, d.text) for d in EXPECTED]


@given(
    st.lists(st.tuples(*[st.text('ab ",;\t\n', max_size=6).map("x{}".format)] * 2), min_size=1),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_reads_back(records, rows, separator, quoting):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [("title", "text"), *rows]
    )
    assert [(d.title, d.text) for d in records("a.csv", text.getvalue())] == rows


def test_dpr_quoting_is_removed(records):
    content = 'id\ttext\ttitle\n1\t"He said ""no"""\t"""Al"" Grey"\n2\t"a\tb"\tT\n'
    assert records("psgs_w100.tsv", content) == [
        Document("1", '"Al" Grey', 'He said "no"'),
        Document("2", "T", "a\tb"),
    ]


def test_a_stray_quote_in_a_tsv_is_text_and_swallows_no_rows(records):
    texts = ['"Open and never closed', "Plain", 'A record of 12"', '"Go," she said', '"']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [document.text for document in records("a.tsv", content)] == texts


def test_a_field_of_200000_characters_is_read_whole(records):
    text = "a, b " * 40_000
    assert records("a.csv", f'id,text\n1,"{text}"\n')[0].text == text


def test_a_broken_row_is_rejected_and_swallows_no_others(records):
    found = records("a.csv", 'id,text\n1,"open\n2,fine\n3,one,two\n4\n5,"also, fine"\n')
    assert [getattr(record, "line", None) for record in found] == [2, None, 4, 5, None]
    assert "not closed" in found[0].cause
    assert "3 cells" in found[2].cause


def test_a_missing_text_column_lists_the_others(records):
    with pytest.raises(InputError, match=r"'nr', 'story'.*--text-field"):
        records("a.csv", "nr;story\n1;Rain.\n")
    assert records("a.csv", "nr;story\n1;Rain.\n", text_field="story")[0].meta == {"nr": "1"}


@pytest.mark.parametrize(
    "content",
    [
        "nr,type,story\n1,Article,Rain.\n2,Letter,Snow.",
        "Text\nnr,story\n1,Rain.",
        "Text,\nnr,story\n1,Rain.",
    ],
)
def test_a_value_or_a_title_is_not_taken_for_the_header(records, content):
    with pytest.raises(InputError, match="--text-field"):
        records("a.csv", content)


def test_a_row_of_countless_cells_is_rejected(records):
    assert "20,000 cells" in records("a.csv", "id,text\n1,a" + "," * 50_000)[0].cause


def test_ids_and_texts_need_no_header(records):
    assert records("a.tsv", "0\tRain.\n1\tSnow.\n")[1] == Document("1", "", "Snow.")


def test_prose_with_commas_is_not_a_table(records):
    prose = "Title, text, and date are needed.\nThe rest is not.\nThanks, all."
    assert records("a.txt", prose) == [Document("a.txt", "", prose)]
    assert [d.text for d in records("a.txt", prose, format="lines")] == prose.split("\n")


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this workbook"])
    sheet = workbook.create_sheet("Data")
    for row in [
        ["Our list"],
        [],
        ["ID", "Text", "Label", "Date"],
        [7.0, "Rain.", True, datetime(2020, 1, 2)],
    ]:
        sheet.append(row)
    workbook.save(path := tmp_path / "a.xlsx")
    assert list(read(path)) == [Document("7", "", "Rain.", {"Label": "True", "date": "2020-01-02"})]
    (claim,) = read_claims(path).claims
    assert (claim.id, claim.label, claim.meta) == ("7", "SUPPORTED", {"Date": "2020-01-02"})


def test_a_quote_that_stays_open_past_the_limit_stops_the_reading(records, monkeypatch):
    monkeypatch.setattr(row_cutting, "RECORD_BYTES", 1000)
    with pytest.raises(InputError, match="line 2: a quoted cell is not closed"):
        records("a.csv", 'id,text\n1,"open\n' + "2,more\n" * 200)


def test_columns_under_a_title_row_are_listed(records):
    with pytest.raises(InputError, match=r"found \('nr', 'story'\)"):
        records("a.csv", "Our tracker;\n;\nnr;story\n1;Rain.\n")


def test_a_sheet_keeps_its_row_numbers_and_hidden_sheets_are_unread(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["C3"], workbook.active["C5"] = "Claim", "x" * 10_001
    hidden = workbook.create_sheet("Old", 0)
    hidden["A1"], hidden["A2"], hidden.sheet_state = "Claim", "y" * 10_002, "hidden"
    workbook.active = 1
    workbook.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="sheet Sheet, line 5: the claim has 10,001"):
        read_claims(path)


def test_a_sheet_too_sparse_to_hold_is_refused(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "Text", "x"
    workbook.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"sheet Sheet.*limit"):
        list(read(path))


def test_a_libreoffice_sheet_is_read(records):
    rows = "".join(
        '<table:table-row><table:table-cell office:value-type="string">'
        f"<text:p>{cell}</text:p></table:table-cell></table:table-row>"
        for cell in ("Text", "Rain.")
    )
    table = f'<office:spreadsheet><table:table table:name="A">{rows}</table:table>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"{table}</office:spreadsheet>")
    assert records("a.ods", content.getvalue()) == [Document("", "", "Rain.")]


def test_a_note_far_down_beside_a_table_is_an_unnamed_cell(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in range(1, 100):
        sheet.cell(row, 2, "text" if row == 1 else f"Row {row}")
    sheet["D99"] = "Check this"
    book.save(tmp_path / "a.xlsx")
    assert list(list(read(tmp_path / "a.xlsx"))[-1].meta.values()) == ["Check this"]


def test_a_note_with_a_markdown_table_in_it_is_one_document(records):
    note = "Open points\n\n| Claim | Description |\n|---|---|\n| Rain | Wet |\n| Snow | Cold |"
    assert [document.text for document in records("a.txt", note)] == [note]
