"""Which format a file has: by its content, and by its extension where content leaves it open."""

import re
from collections.abc import Collection

from kbkit.errors import InputError
from kbkit.files.decoding import opening_text, unix_newlines
from kbkit.files.inputs import FileError, SourceFile
from kbkit.sources.formats.json_arrays import is_json_lines
from kbkit.sources.headers import OPENING_ROWS, is_table

SAVE_AS = "Save it as .docx, .xlsx, PDF or text"

_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".eml": "email",
    ".mht": "email",
    ".mhtml": "email",
    ".nbib": "medline",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
_MAGIC = re.compile(
    rb"(?P<parquet>PAR1\x15)"
    rb"|[\s\xef\xbb\xbf]{0,64}(?:(?P<pdf>%PDF-)|(?P<warc>WARC/\d)|(?P<rtf>\{\\rtf))"
)
# Office files are zips or, if old or locked, compound files.
_OFFICE_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OFFICE_SUFFIXES = {".docx": "word", ".xlsx": "excel", ".xls": "excel"}
_OFFICE_PART = re.compile(
    rb"(?P<word>word/(?:_rels/)?document)"
    rb"|(?P<excel>xl/(?:_rels/)?work|mimetypeapplication/[\w.]+\.spreadsheet)"
)
_BY_ROOT = {
    "mediawiki": "mediawiki",
    "pubmedarticleset": "pubmed",
    "pubmedbookarticleset": "pubmed",
    "rss": "rss",
    "rdf": "rss",
    "feed": "atom",
    "html": "html",
    "head": "html",
    "body": "html",
}
_JSON = re.compile(
    r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:\{\s*"|\[\[|"[^\n]*"\s*(?:,\s*"|\]\s*$)|\]\s*$))'
)
_ELEMENT = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?([A-Za-z][\w-]*)", re.DOTALL)
_MARKDOWN_RULE = re.compile(r"\n\| ?:?---+:? ?\|")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_BINARY_SUFFIXES = (".zip", ".tar", ".tgz", ".parquet", ".xlsx", ".docx", ".pdf")


class UnknownFormatError(InputError):
    """A file is of no format that kbkit reads."""


def recognise(file: SourceFile, encoding: str | None, text_fields: Collection[str]) -> str:
    """The name of a file's format. A table is known by one of `text_fields` in its header."""
    if format := _binary_format(file):
        return format
    opening = opening_text(file, encoding)
    if _is_binary(opening[:4096]):
        if file.suffix == ".parquet":
            return "parquet"
        if file.suffix in (".txt", *_BY_SUFFIX):
            raise FileError(
                file.name, "it is not text, or needs its encoding named with --encoding"
            )
        if file.suffix in _BINARY_SUFFIXES:
            raise FileError(file.name, f"it is damaged: its content is not {file.suffix[1:]}")
        raise UnknownFormatError(f"{file.name} is not text, nor any other format that kbkit reads")
    if re.match(r"\s*/a/\[/r/[^\t\n]*\t/r/", opening):
        return "conceptnet"
    if re.match(r"\s*PMID- ?[0-9]+\s+[A-Z]{2,4} {0,2}- ", opening):
        return "medline"
    if _JSON.match(opening) or (file.suffix == ".json" and opening.lstrip().startswith("[")):
        return "jsonl" if is_json_lines(opening) else "json"
    if file.suffix in _BINARY_SUFFIXES:  # Often the error page of a failed download.
        raise FileError(file.name, f"it is damaged: it holds text, not {file.suffix[1:]}")
    by_suffix = _BY_SUFFIX.get(file.suffix)
    if opening.lstrip().startswith("<") and by_suffix != "markdown":
        if (format := _markup_format(opening)) and not (format == "html" and by_suffix):
            return format
        if not by_suffix and (file.suffix == ".xml" or opening.lstrip().startswith("<?xml")):
            refuse_entities(file.name, opening)
            raise UnknownFormatError(
                f"{file.name} is XML, but not MediaWiki, PubMed, RSS or Atom."
                " Convert it to JSON Lines"
            )
    if by_suffix:
        return by_suffix
    lines = unix_newlines(opening).split("\n", OPENING_ROWS)[:OPENING_ROWS]
    if _MARKDOWN_RULE.search(opening) and not opening.lstrip().startswith("|"):
        return "text"  # A note with a table in it.
    return "csv" if is_table(lines, text_fields) else "text"


def _binary_format(file: SourceFile) -> str | None:
    if file.suffix == ".pdf" and b"%PDF-" in file.head[:1024]:  # As far in as viewers look.
        return "pdf"
    if not file.head.startswith(_OFFICE_MAGIC):
        return magic.lastgroup if (magic := _MAGIC.match(file.head)) else None
    if file.suffix in _OFFICE_SUFFIXES:
        return _OFFICE_SUFFIXES[file.suffix]
    if file.head.startswith(b"PK") and (part := _OFFICE_PART.search(file.head)):
        return part.lastgroup
    raise UnknownFormatError(f"{file.name} is an office file that kbkit does not read. {SAVE_AS}")


def is_blank(file: SourceFile, encoding: str | None) -> bool:
    return len(file.head) < 1024 and not opening_text(file, encoding).strip()


def _is_binary(opening: str) -> bool:
    return len(_CONTROL.findall(opening)) > 2 + len(opening) // 20


def refuse_entities(source: str, opening: str) -> None:
    if re.search(r"<!ENTITY\s", opening):
        raise InputError(f"{source} declares XML entities, which are not expanded. Remove them")


def _markup_format(opening: str) -> str | None:
    if re.match(r"\s*<doc id=", opening):
        return "wikiextractor-doc"
    if re.match(r"\s*<!doctype html", opening, re.IGNORECASE):
        return "html"
    root = next((match[1] for match in _ELEMENT.finditer(opening) if match[1]), "")
    return _BY_ROOT.get(root.lower())
