"""Which field of a record is its id, its title and its text, by the names that people use."""

import ast
import re
import reprlib
from collections.abc import Mapping, Sequence
from email.utils import parsedate
from functools import lru_cache
from typing import Any

import msgspec

from kbkit.records import Meta
from kbkit.sources.pieces import MalformedError, ReadOptions

type Fields = dict[str, Any]
"""A record as its file has it: a JSON object, or a row under its header."""

# Each list is in order of preference, and spelled as `field_key` gives it.
ID_FIELDS = ["id", "docid", "documentid", "docno", "pid", "passageid", "articleid", "paperid"]
ID_FIELDS += ["pmid", "uid", "uuid", "identifier"]
TITLE_FIELDS = ["title", "headline", "articletitle", "documenttitle", "doctitle", "heading"]
BODY_FIELDS = ["text", "contents", "content", "body", "fulltext", "maintext", "bodytext"]
BODY_FIELDS += ["articletext", "articlebody", "documenttext", "doctext", "passage", "passagetext"]
SUMMARY_FIELDS = ["description", "summary"]
TEXT_FIELDS = [*BODY_FIELDS, "abstract", "article", "document", "paragraph"]
TEXT_FIELDS += SUMMARY_FIELDS
QUESTION_FIELDS = ["question", "questions", "questiontext", "faq"]
ANSWER_FIELDS = ["answer", "answers", "answertext", "response", "reply"]
CLAIM_FIELDS = ["claim", "claimtext", "claims", "statement", "statements", "assertion", "sentence"]
CLAIM_FIELDS += ["hypothesis", "query", "question", "text"]
RELATION_FIELDS = ["relation", "predicate"]
REVIEW_FIELDS = ["claimreviewed", "claimreview", "textualrating", "reviewrating", "claimant"]
REVIEW_FIELDS += ["claimreviewtextualrating", "claimreview0textualrating", "factchecker"]
REVIEW_FIELDS += ["claim", "claimtext", "statement"]
_HEADER_FIELDS = [*TEXT_FIELDS, *RELATION_FIELDS, *REVIEW_FIELDS, *ANSWER_FIELDS]
_HEADER_FIELDS += ["leadparagraph"]
STANDARD_META = ("date", "source", "url", "year", "doi")
COMMON_FIELDS = frozenset((*ID_FIELDS, *TITLE_FIELDS, *STANDARD_META, "label", "verdict"))
COMMON_FIELDS |= {"head", "tail", "subject", "object", "question"}

_LITERAL_CHARACTERS = 100_000  # Python's parser takes hundreds of bytes for each.
_NOT_IN_KEY = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A field's name without case, spaces or punctuation: `Doc ID` and `doc_id` are one."""
    return _NOT_IN_KEY.sub("", name).casefold() or name.strip()


def wanted_keys(chosen: str | None, usual: Sequence[str]) -> Sequence[str]:
    return [field_key(chosen)] if chosen else usual


def header_keys(options: ReadOptions) -> Sequence[str]:
    """A source's header names one of these."""
    if options.format == "triples":
        return RELATION_FIELDS
    return wanted_keys(options.text_field, _HEADER_FIELDS)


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
