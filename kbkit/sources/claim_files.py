"""Which tables in a source folder are claim sets, whose rows would be evidence for themselves."""

import json
import os
import re
from contextlib import suppress

from kbkit.errors import InputError
from kbkit.files.decoding import opening_text
from kbkit.files.inputs import SourceFile, blaming
from kbkit.files.results import kind_of_fields
from kbkit.sources.claim_reviews import may_hold_reviews
from kbkit.sources.fields import Fields, field_key, find_field
from kbkit.sources.headers import OPENING_ROWS, find_header, likeliest_header
from kbkit.sources.layouts import is_readable
from kbkit.sources.pieces import ReadOptions
from kbkit.sources.rows import opening_rows

_CLAIMS = ["claim", "claimtext", "claims", "statement", "statements", "assertion", "hypothesis"]
_LABELS = ["label", "goldlabel", "verdict"]
_VERDICTS = {"supports", "supported", "unsupported", "refutes", "refuted", "notenoughinfo"}
_TELLTALE = re.compile(rb"claim|statement|assertion|hypothesis|label|verdict")
_WORKBOOK_BYTES = 2 << 20  # A look at a sheet loads all of it, and claim sets are small.


def is_claim_file(file: SourceFile, options: ReadOptions) -> bool:
    """Whether its first record has a claim and no document, or a text with a verdict."""
    if not (record := _first_record(file, options.encoding)):
        return False
    names = list(record)
    if kind_of_fields(names):  # A report's sheet, saved without the rest of its workbook.
        return True
    if options.text_field or may_hold_reviews(tuple(names)):
        return False
    if (label := find_field(names, None, _LABELS)) and field_key(str(record[label])) in _VERDICTS:
        return True
    claim = find_field(names, None, [*_CLAIMS, "sentence"] if label else _CLAIMS)
    return bool(claim) and not is_readable(names, options)


def _first_record(file: SourceFile, encoding: str | None) -> Fields | None:
    if file.suffix in (".xlsx", ".xls", ".ods", ".parquet") and file.stream.seekable():
        start = file.stream.tell()
        try:
            with suppress(InputError), blaming(file.name):  # Its reader reports any damage.
                return _parquet_record(file) if file.suffix == ".parquet" else _sheet_record(file)
        finally:
            file.stream.seek(start)
    elif file.suffix in (".csv", ".tsv", ".json", ".jsonl", ".ndjson") and _TELLTALE.search(
        file.head[:16384].replace(b"\0", b"").lower()
    ):
        text = opening_text(file, encoding)
        return _json_record(text) if "json" in file.suffix else _table_record(text)
    return None


def _json_record(text: str) -> Fields | None:
    wrapper = re.match(r'\s*\{\s*"(?:claims|statements)"\s*:\s*\[\s*(?=(.))', text)
    if wrapper and wrapper[1] != "{":
        return {"claim": ""}
    with suppress(ValueError, RecursionError):
        start = text.index("{", wrapper.end() if wrapper else 0)
        record: Fields = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        return {"claim" if wrapper and name == "text" else name: v for name, v in record.items()}
    return None


def _table_record(text: str) -> Fields | None:
    lines = text.splitlines()[:OPENING_ROWS]
    if not (found := find_header(lines, [*_CLAIMS, "text"])):
        return None
    separator, (line, header) = found
    below = (cells for at, cells in opening_rows(lines, separator) if at > line)
    return _named(header, next(below, []))


def _sheet_record(file: SourceFile) -> Fields | None:
    from kbkit.sources.formats.excel import Workbook

    if file.stream.seek(0, os.SEEK_END) > _WORKBOOK_BYTES:
        return None
    file.stream.seek(0)
    rows = Workbook(file).first_sheet().opening
    if not (found := likeliest_header(rows, [*_CLAIMS, "text"])):
        return None
    line, header = found[1]
    return _named(header, next((cells for at, cells in rows if at > line), []))


def _parquet_record(file: SourceFile) -> Fields:
    import pyarrow.parquet as pq

    return dict.fromkeys(pq.read_schema(file.stream).names, "")


def _named(header: list[str], cells: list[str]) -> Fields:
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
