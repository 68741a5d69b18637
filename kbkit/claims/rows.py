"""A record of a claim set, and which of its columns is the claim, the id and the label."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kbkit.claims.options import ClaimOptions
from kbkit.errors import InputError
from kbkit.records import Claim
from kbkit.sources.fields import (
    CLAIM_FIELDS,
    Fields,
    as_label,
    find_field,
    missing_field,
    wanted_keys,
)
from kbkit.sources.pieces import MalformedError, Rejected

CLAIM_CHARACTERS = 10_000

_CLAIM_FIELDS = ["claimreviewed", *CLAIM_FIELDS]
_ID_FIELDS = ("id", "claimid", "exid", "queryid", "qid", "uid", "claimno", "no", "#", "ref")
_LABEL_FIELDS = ["label", "claimlabel", "goldlabel", "gold", "truelabel", "groundtruth", "veracity"]
_LABEL_FIELDS += [
    "truth",
    "expected",
    "rating",
    "textualrating",
    "reviewrating",
    "verdict",
    "answer",
]


class Row(Struct, frozen=True, gc=False):
    source: str
    line: int
    fields: Fields
    label_name: str | None = None
    """What the set itself calls the label, where the row has only a number or a rating."""
    graded: bool = False
    """Whether the set has grades between true and false, which are then no mistake."""
    given: Claim | None = None
    """The claim, if it came ready-made."""

    def error(self, cause: str) -> InputError:
        return InputError(str(Rejected(self.source, self.line, cause)))


def sound_rows(source: str, records: Iterable[tuple[int, Fields] | Rejected]) -> Iterator[Row]:
    for record in records:
        if isinstance(record, Rejected):
            raise InputError(str(record))
        yield Row(source, *record)


def claim_keys(options: ClaimOptions) -> Sequence[str]:
    """A table's header names one of these."""
    return wanted_keys(options.claim_field, _CLAIM_FIELDS)


def claim_of(row: Row, options: ClaimOptions) -> Claim:
    """A row's claim. Its label is still among its `meta`, and its id may be empty."""
    meta = dict(row.fields)
    chosen = (None, None) if row.given else (options.claim_field, options.id_field)
    try:
        text_field, id_field = _claim_and_id(tuple(meta), *chosen)
        text = meta.pop(text_field)
        if not isinstance(text, str | None):
            raise MalformedError(f"the field {text_field!r} is not text")
        text = (text or "").strip()
        if len(text) > CLAIM_CHARACTERS:
            raise MalformedError(
                f"the claim has {len(text):,} characters, and the limit is {CLAIM_CHARACTERS:,}"
            )
        id_ = "" if id_field is None else as_label(meta.pop(id_field), "id").strip()
    except MalformedError as error:
        raise row.error(str(error)) from None
    if sources := _sources_column(tuple(meta)):
        meta["sources"] = meta[sources]
    return Claim(id_, text, None, meta)


@lru_cache(maxsize=256)
def _claim_and_id(
    names: tuple[str, ...], claim_field: str | None, id_field: str | None
) -> tuple[str, str | None]:
    text = find_field(names, claim_field, _CLAIM_FIELDS)
    if text is None:
        raise MalformedError(missing_field("claim", claim_field, names))
    if not claim_field and text.casefold() == "question" and _sources_column(names):
        text = (
            find_field(names, None, ["text"]) or text
        )  # The answer is what the sources must show.
    id_ = find_field([name for name in names if name != text], id_field, _ID_FIELDS)
    if id_field and id_ is None:
        raise MalformedError(missing_field("id", id_field, names))
    return text, id_


@lru_cache(maxsize=256)
def _sources_column(names: tuple[str, ...]) -> str | None:
    return find_field(names, None, ["sources"])


@lru_cache(maxsize=256)
def label_columns(names: tuple[str, ...], label_field: str | None) -> list[str]:
    """The columns that may hold the label, likeliest first."""
    found = (find_field(names, label_field, [key]) for key in _LABEL_FIELDS)
    return list(dict.fromkeys(filter(None, found)))


def with_class_name(row: Row, classes: Mapping[str, Sequence[str]], options: ClaimOptions) -> Row:
    """Name a numbered label. `classes` has, for some columns, the names of 0, 1, 2 and so on."""
    column = next(iter(label_columns(tuple(row.fields), options.label_field)), None)
    if column is None or column not in classes or row.label_name is not None:
        return row
    names = {"-1": "", **{str(number): name for number, name in enumerate(classes[column])}}
    return replace(row, label_name=names.get(str(row.fields[column]).removesuffix(".0")))
