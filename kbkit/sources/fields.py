"""Which field of a record is its id, its title and its text, by the names that people use."""

import ast
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from email.utils import parsedate
from typing import Any

import msgspec

from kbkit.records import Document, Meta
from kbkit.sources.pieces import MalformedError, ReadOptions

type Fields = dict[str, Any]
"""A record as its file has it: a JSON object, or a row under its header."""

# Each list is in order of preference, and spelled as `field_key` gives it.
ID_FIELDS = ["id", "docid", "documentid", "docno", "pid", "passageid", "articleid", "paperid"]
ID_FIELDS += ["pmid", "uid", "uuid", "identifier"]
TITLE_FIELDS = ["title", "headline", "articletitle", "documenttitle", "doctitle", "heading"]
TEXT_FIELDS = ["text", "contents", "content", "body", "fulltext", "maintext", "bodytext"]
TEXT_FIELDS += ["articletext", "articlebody", "documenttext", "doctext", "passage", "passagetext"]
TEXT_FIELDS += ["abstract", "article", "document", "paragraph", "description", "summary"]
CLAIM_FIELDS = ["claim", "claimtext", "claims", "statement", "statements", "assertion", "sentence"]
CLAIM_FIELDS += ["hypothesis", "query", "question", "text"]
RELATION_FIELDS = ["relation", "predicate"]
REVIEW_FIELDS = ["claimreviewed", "claimreview", "textualrating", "reviewrating", "claimant"]
REVIEW_FIELDS += ["claimreviewtextualrating", "claimreview0textualrating", "factchecker"]
REVIEW_FIELDS += ["claim", "claimtext", "statement"]
_DATE_FIELDS = ["published", "publishedat", "publisheddate", "publishdate", "publicationdate"]
_DATE_FIELDS += ["pubdate", "datepublished", "datepublish"]
_STANDARD_META = ("date", "source", "url", "year", "doi")
COMMON_FIELDS = frozenset((*ID_FIELDS, *TITLE_FIELDS, *_STANDARD_META, "label", "verdict"))
COMMON_FIELDS |= {"head", "tail", "subject", "object"}

_LITERAL_CHARACTERS = 100_000  # Python's parser takes hundreds of bytes for each.
_NOT_IN_KEY = re.compile(r"[\W_]+")


def field_key(name: str) -> str:
    """A field's name without case, spaces or punctuation: `Doc ID` and `doc_id` are one."""
    return _NOT_IN_KEY.sub("", name).casefold() or name.strip()


def wanted_keys(chosen: str | None, usual: Sequence[str]) -> Sequence[str]:
    return [field_key(chosen)] if chosen else usual


def header_keys(options: ReadOptions) -> Sequence[str]:
    """A source's header names one of these."""
    if options.format == "triples":
        return RELATION_FIELDS
    return wanted_keys(options.text_field, TEXT_FIELDS + RELATION_FIELDS + REVIEW_FIELDS)


def find_field(names: Sequence[str], chosen: str | None, usual: Sequence[str]) -> str | None:
    """The field that the user chose or, if they chose none, the first with a usual name."""
    if chosen in names:
        return chosen
    by_key = {field_key(name): name for name in reversed(names)}
    for key in wanted_keys(chosen, usual):
        if key in by_key:
            return key if key in names else by_key[key]
    return None


def missing_field(role: str, chosen: str | None, names: Sequence[str]) -> str:
    found = ", ".join(repr(name[:40]) for name in names[:20]) + ", ..." * (len(names) > 20)
    wanted = f"field {chosen!r}" if chosen else f"{role} field"
    return f"no {wanted} among those found ({found or 'none'}). Name the {role} with --{role}-field"


def as_label(value: object, role: str) -> str:
    """An id or a title as text. A spreadsheet or a data frame may have made a number of it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, dict) and isinstance(value.get("$oid"), str):  # As MongoDB exports ids.
        return str(value["$oid"])
    return as_prose(value, role)


def as_prose(value: object, role: str) -> str:
    """A text, which may come as a list of sentences."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return " ".join(filter(None, map(str.strip, value)))
    raise MalformedError(f"the {role} is not text but {reprlib.repr(value)}")


def as_object(value: object) -> Any:
    """The list or object that a cell holds as JSON or, from pandas, as Python. Else the value."""
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return value
    try:
        return msgspec.json.decode(value)
    except msgspec.DecodeError, RecursionError:
        try:
            return ast.literal_eval(value) if len(value) < _LITERAL_CHARACTERS else value
        except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
            return value


def plain_reader(names: Sequence[str], options: ReadOptions) -> Callable[[Fields], Document]:
    """The function that makes a document of any record with these fields."""
    text = find_field(names, options.text_field, TEXT_FIELDS)
    if text is None:
        raise MalformedError(missing_field("text", options.text_field, names))
    others = [name for name in names if name != text]
    id_ = find_field(names if options.id_field else others, options.id_field, ID_FIELDS)
    if options.id_field and id_ is None:
        raise MalformedError(missing_field("id", options.id_field, names))
    title = find_field(names if options.title_field else others, options.title_field, TITLE_FIELDS)
    used = {id_, title, text} - {None}
    others = [name for name in names if name not in used]
    renamed = {
        name: key
        for key in _STANDARD_META
        if (name := find_field(others, None, [key])) and name != key
    }
    date = None if find_field(others, None, ["date"]) else find_field(others, None, _DATE_FIELDS)
    nested = find_field(others, None, ["meta", "metadata"])

    def read(fields: Fields) -> Document:
        meta = {renamed.get(name, name): fields[name] for name in others}
        if date and isinstance(fields[date], str):
            meta["date"] = fields[date]
        if nested and (inner := _nested_meta(meta[nested])) is not None:
            rest = {name: value for name, value in meta.items() if name != nested}
            meta = meta if rest.keys() & inner.keys() else rest | inner
        return Document(
            "" if id_ is None else as_label(fields[id_], "id"),
            "" if title is None else as_label(fields[title], "title"),
            as_prose(fields[text], "text"),
            meta,
        )

    return read


def _nested_meta(value: object) -> Meta | None:
    """The `meta` of an export, which a table or a Parquet file holds as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return msgspec.json.decode(value, type=dict)
        except msgspec.DecodeError, RecursionError:
            return None
    return {} if value is None else value if isinstance(value, dict) else None


def known(meta: Mapping[str, object]) -> Meta:
    """The entries that have a value."""
    return {name: value for name, value in meta.items() if value not in (None, "", [], {})}


def simple_fields(fields: Fields, *taken: str) -> Meta:
    """A publisher's other fields, without the nested ones such as lists of references."""
    return {
        name: value
        for name, value in fields.items()
        if type(value) in (str, int, float, bool) and value != "" and name not in taken
    }


def iso_day(stamp: str) -> str:
    """The day of an ISO or a mail-style time stamp, in its own time zone."""
    if re.match(r"[0-9]{4}-[0-9]{2}", stamp):
        return stamp[:10]
    parts = parsedate(stamp) or parsedate(f"{stamp} 00:00")
    return "{:04}-{:02}-{:02}".format(*parts) if parts else stamp
