import json
from datetime import date

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.errors import InputError, OptionError
from kbkit.files import decoding
from kbkit.records import Document
from kbkit.sources.pieces import RECORD_BYTES, ReadOptions, Rejected
from kbkit.sources.reading import read

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
KEYS = st.sampled_from(["id", "text", "meta", "Date", "published"]) | st.text()
DOCUMENTS = st.lists(
    st.builds(Document, st.text(), st.text(), st.text(), st.dictionaries(KEYS, VALUES, max_size=3)),
    min_size=1,
    max_size=4,
)


@given(DOCUMENTS, st.sampled_from([None, 0, 2]), st.integers(1, 200))
def test_an_export_reads_back_however_it_is_cut(records, monkeypatch, documents, indent, block):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    lines = msgspec.json.Encoder().encode_lines(documents)
    array = json.dumps(msgspec.to_builtins(documents), indent=indent, ensure_ascii=False)
    assert records("a.jsonl", lines, encoding="utf-8") == documents
    assert records("a.jsonl", lines + b"broken", encoding="utf-8")[:-1] == documents
    assert records("a.json", array, encoding="utf-8") == documents
    assert list(read(documents)) == documents


def test_usual_names_are_recognised_and_the_rest_is_meta(records):
    line = '{"Doc ID": 7, "Headline": "H", "BODY": "B", "URL": "u", "published": "2020", "N": [1]}'
    meta = {"url": "u", "published": "2020", "N": [1], "date": "2020"}
    assert records("a", line) == [Document("7", "H", "B", meta)]


def test_options_name_other_fields(records):
    line = '{"key": "k", "name": "N", "story": "S", "text": "other"}'
    found = records("a", line, id_field="key", title_field="Name", text_field="story")
    assert found == [Document("k", "N", "S", {"text": "other"})]
    with pytest.raises(InputError, match="no field 'nmae'"):
        records("a", line, title_field="nmae")


def test_null_is_empty_and_lookalikes_are_kept_as_typed(records):
    titles = ["null", '"NaN"', '"None"', "NaN", "1984"]
    found = records("a", "".join(f'{{"id": "007", "title": {t}, "text": "x"}}\n' for t in titles))
    assert [d.title for d in found] == ["", "NaN", "None", "", "1984"]
    assert {d.id for d in found} == {"007"}


def test_half_a_surrogate_pair_becomes_a_replacement_character(records):
    line = r'{"text": "cut \ud83d", "note": ["\ude00", "\ud83d\ude00"]}'
    assert records("a", line) == [Document("", "", "cut \ufffd", {"note": ["\ufffd", "😀"]})]


def test_a_bad_line_costs_only_itself_and_is_located(records, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    good = '{"text": "Un été à Orléans."}\n'.encode()
    bad = [b'{"text": "a\n', b'{"words": "a"}\n', b"[1]\n", b'{"text": 3}\n', b'{"text": "\xff"}\n']
    found = records("a.jsonl", good * 9 + b"\n" + b"".join(bad) + good)
    rejected = [record for record in found if isinstance(record, Rejected)]
    assert len(found) == 15
    assert [record.line for record in rejected] == [11, 12, 13, 14, 15]
    causes = [
        "not valid JSON",
        "('words'). Name the text with --text-field",
        "object",
        "not text",
        "UTF-8",
    ]
    assert all(cause in record.cause for cause, record in zip(causes, rejected, strict=True))


@pytest.mark.parametrize("field", ["x", "meta"])
@pytest.mark.parametrize(("levels", "sound"), [(99, True), (102, False), (100_000, False)])
def test_nesting_is_limited(records, field, levels, sound):
    line = f'{{"text": "a", "{field}": ' + '{"k":' * levels + "1" + "}" * levels + "}"
    (record,) = records("a.jsonl", line)
    assert record.text == "a" if sound else "nested more than 100" in record.cause


def test_an_oversized_record_is_rejected_and_reading_goes_on(records):
    huge = b'{"text": "' + b"a" * (RECORD_BYTES + 3_000_000) + b'"}'
    first, rejected, last, broken = records("a.jsonl", b'{"text":"1"}\n%b\n{"text":"3"}\n{' % huge)
    assert (first.text, last.text, rejected.line, broken.line) == ("1", "3", 2, 4)
    assert "64 MiB" in rejected.cause
    with pytest.raises(InputError, match="64 MiB"):
        records("a.json", b"[%b]" % huge)


@pytest.mark.parametrize(
    "content",
    [
        '{"total": 2, "data": [{"text": "a"}, {"text": "b"}], "next": null}',
        '{"response": {"docs": [{"text": "a"}]}}\n{"response": {"docs": [{"text": "b"}]}}',
        '{\n "text": "a"\n}\n{\n "text": "b",\n "items": [1]\n}',
        '{"items": [{"text": "inner"}], "text": "a"}\n{"text": "b"}',
        '["a", "b",]',
    ],
)
def test_records_are_found_inside_replies(records, content):
    assert [document.text for document in records("a", content)] == ["a", "b"]


@pytest.mark.parametrize("tail", ["", ",", ', {"text": "b', ' {"text": "b"}]'])
def test_a_broken_array_is_refused_with_its_line(records, tail):
    with pytest.raises(InputError, match=r"a\.json, line 2: .*(cut short|not valid JSON)"):
        records("a.json", '[\n{"text": "a"}' + tail)


def test_python_objects_are_read_like_json():
    objects = [
        {"text": "a\ud800", "day": date(2020, 1, 2)},
        {"text": "b", "n": np.int64(3), "x": np.nan},
    ]
    assert list(read(iter(objects))) == [
        Document("", "", "a\ufffd", {"day": "2020-01-02"}),
        Document("", "", "b", {"n": 3, "x": None}),
    ]


def test_parquet_rows_and_exported_meta(tmp_path):
    rows = [{"id": 1, "title": None, "text": "a", "meta": '{"k": [1]}', "date": date(2020, 1, 2)}]
    pq.write_table(pa.Table.from_pylist(rows), path := tmp_path / "a")
    assert list(read(path)) == [Document("1", "", "a", {"date": "2020-01-02", "k": [1]})]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        list(read(path))


@pytest.mark.parametrize("options", [ReadOptions(format="jsno"), ReadOptions(encoding="hex")])
def test_unknown_option_values_are_refused(options):
    with pytest.raises(OptionError):
        list(read([{"text": "a"}], options))
