"""Records that follow no publisher's layout, read by the usual names of their fields."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec

from kbkit.records import Document, Meta
from kbkit.sources.bodies import Chooser, text_chooser
from kbkit.sources.fields import (
    ID_FIELDS,
    STANDARD_META,
    TITLE_FIELDS,
    Fields,
    as_label,
    as_prose,
    find_field,
    missing_field,
)
from kbkit.sources.pieces import MalformedError, ReadOptions

_DATE_FIELDS = ["published", "publishedat", "publisheddate", "publishdate", "publicationdate"]
_DATE_FIELDS += ["pubdate", "datepublished", "datepublish"]


def read(fields: Fields, options: ReadOptions) -> Document:
    return plain_reader(tuple(fields), options)(fields)


@lru_cache(maxsize=1024)
def plain_reader(names: tuple[str, ...], options: ReadOptions) -> Callable[[Fields], Document]:
    """The function that makes a document of any record with these fields."""
    named = find_field(names, options.text_field, [])
    rest = [name for name in names if name != named]
    id_ = find_field(names if options.id_field else rest, options.id_field, ID_FIELDS)
    title = find_field(names if options.title_field else rest, options.title_field, TITLE_FIELDS)
    others = [name for name in names if name not in (id_, title)]
    choose = _only(named) if options.text_field else text_chooser(names, others)
    if choose is None:
        raise MalformedError(missing_field("text", options.text_field, names))
    if options.id_field and id_ is None:
        raise MalformedError(missing_field("id", options.id_field, names))
    others = [name for name in others if name != named]
    renamed = {
        name: key
        for key in STANDARD_META
        if (name := find_field(others, None, [key])) and name != key
    }
    date = None if find_field(others, None, ["date"]) else find_field(others, None, _DATE_FIELDS)
    nested = find_field(others, None, ["meta", "metadata"])

    def read(fields: Fields) -> Document:
        text, used = choose(fields)
        meta = {renamed.get(name, name): fields[name] for name in others if name not in used}
        if date and isinstance(fields[date], str):
            meta["date"] = fields[date]
        if nested in meta and (inner := _nested_meta(meta[nested])) is not None:
            rest = {name: value for name, value in meta.items() if name != nested}
            meta = meta if rest.keys() & inner.keys() else rest | inner
        return Document(
            "" if id_ is None else as_label(fields[id_], "id"),
            "" if title is None else as_label(fields[title], "title"),
            text,
            meta,
        )

    return read


def _only(name: str | None) -> Chooser | None:
    return (lambda fields: (as_prose(fields[name], "text"), ())) if name else None


def has_text(names: Sequence[str], options: ReadOptions) -> bool:
    if options.text_field:
        return bool(find_field(names, options.text_field, []))
    return bool(text_chooser(names, ()))


def _nested_meta(value: object) -> Meta | None:
    """The `meta` of an export, which a table or a Parquet file holds as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return msgspec.json.decode(value, type=dict)
        except msgspec.DecodeError, RecursionError:
            return None
    return {} if value is None else value if isinstance(value, dict) else None
