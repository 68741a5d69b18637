"""Which files kbkit wrote, told by their content, so that a copy or an edited one is known too."""

import re
import zipfile
from collections.abc import Iterable
from typing import Literal

from kbkit.errors import InputError
from kbkit.files.inputs import SourceFile, blaming

type Kind = Literal["report", "ledger", "subgraph", "export", "base"]

MARK = "Written by kbkit, which takes no evidence from this file."

_MARKED_BYTES = 1 << 14
_MADE_WITH = re.compile(r"kbkit\W{1,12}[0-9]+\.[0-9]\S{0,30}, run on [0-9]{4}-")
_MARKS = [
    _MADE_WITH,
    re.compile(rf"\n(?:<!--|%) {re.escape(MARK)}"),
    re.compile(r'<p class="question">(?:What does the evidence say|[\w ]+ knowledge base)'),
    # What `verify` and `search` print, saved from the terminal.
    re.compile(r"\n(?:SUPPORTED|REFUTED|NOT_ENOUGH_INFO)  \S.*\n  \S"),
    re.compile(r"\n  1\. +-?[0-9]+\.[0-9]{2}  .{0,200}: .{0,300}\)\r?\n {5}\S"),
]
# Fields or columns that no one else's file has together.
_SIGNATURES: dict[str, Kind] = {
    "made_with kbkit": "report",
    "claim label probabilities review": "report",
    "verdict evidence_source": "report",
    "verdict confidence review why": "report",
    "label support claims skipped": "report",
    "query hits kb score": "report",
    "kb recommended fit": "report",
    "kbs recommended fit": "report",
    "kb accuracy macro_f1": "report",
    "rows by_seed": "report",
    "folder held_out loss_after": "report",
    "folder dev_claims epochs": "report",
    "shards duplicates rejected_files": "report",
    "status survivor matched_kb": "ledger",
    "linked concepts edges weights": "subgraph",
    "format_version analyzer shards": "base",
}
_FIELDS = [(frozenset(names.split()), kind) for names, kind in _SIGNATURES.items()]
_SYNC_FIELDS = {"added", "changed", "removed", "unchanged"}
# One record of these may be a report, which says nothing of the others.
_COLLECTIONS = (".csv", ".tsv", ".xml", ".warc", ".wet", ".mbox")
_JSON_KEY = re.compile(r'"(\w+)"\s*:')
_SEPARATOR = re.compile(r'[,;\t"\r]+')
_PART = re.compile(r"(?:^|/)shards/[a-z]+-[0-9a-f]{32}\.[a-z]+$")
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_EXPORT = re.compile(rb'\{"id":%s,"title":%s,"text":%s,"meta":\{' % (_STRING, _STRING, _STRING))


def kind_of(file: SourceFile) -> Kind | None:
    """What kind of output a file is, if it is one. Its stream stays unread."""
    if _PART.search(file.relative):
        return "base"
    if file.head.startswith((b"PK\x03\x04", b"PAR1")):
        return _binary_kind(file) if file.stream.seekable() else None
    if _EXPORT.match(file.head):
        return "export"
    # All the marks are ASCII, so this finds them in UTF-16 as well.
    text = file.head.replace(b"\0", b"").decode("latin-1").lstrip("\xef\xbb\xbf\xff\xfe \r\n")
    if text.startswith(("{", "[")) and (keys := _JSON_KEY.findall(text)):
        return kind_of_fields(keys)
    opening = "\n" + text[:_MARKED_BYTES]
    if file.suffix not in _COLLECTIONS and any(mark.search(opening) for mark in _MARKS):
        return "report"
    if "<graphml " in opening[:200] and 'attr.name="relation"' in opening:
        return "subgraph"
    headers = (_SEPARATOR.split(line) for line in opening[:4096].split("\n", 6)[1:6])
    return next(filter(None, map(kind_of_fields, headers)), None)


def kind_of_fields(names: Iterable[str]) -> Kind | None:
    found = {name.strip().removeprefix("kbkit_") for name in names}
    if found == _SYNC_FIELDS:
        return "report"
    return next((kind for fields, kind in _FIELDS if fields <= found), None)


def is_report_text(text: str) -> bool:
    """Whether a document is a report that was printed to PDF, mailed or pasted into Word."""
    return bool(_MADE_WITH.search(text))


def _binary_kind(file: SourceFile) -> Kind | None:
    start = file.stream.tell()
    try:
        with blaming(file.name):
            return _workbook_kind(file) if file.head.startswith(b"PK") else _parquet_kind(file)
    except InputError:
        return None  # Whoever reads the file reports the damage.
    finally:
        file.stream.seek(start)


def _workbook_kind(file: SourceFile) -> Kind | None:
    with zipfile.ZipFile(file.stream) as book:
        if "xl/workbook.xml" not in book.namelist():
            return None
        with book.open("xl/workbook.xml") as part:
            sheets = set(re.findall(rb'<sheet name="([^"]*)"', part.read(_MARKED_BYTES)))
    return "report" if {b"Results", b"Made with"} <= sheets else None


def _parquet_kind(file: SourceFile) -> Kind | None:
    import pyarrow.parquet as pq

    schema = pq.read_schema(file.stream)
    if schema.names == ["id", "title", "text", "meta"] and "json" in str(schema.types[-1]):
        return "export"
    return kind_of_fields(schema.names)
