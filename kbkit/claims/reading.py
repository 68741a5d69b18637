"""Claim sets, from a published file, a user's own table or list, or Python objects."""

import logging
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from kbkit.claims.labels import NO_LABEL, label_key, meanings_of
from kbkit.claims.options import ClaimOptions
from kbkit.claims.records import FORMATS, ClaimRow, claim_rows, piece_rows
from kbkit.errors import InputError, OptionError
from kbkit.files.decoding import check_encoding
from kbkit.files.inputs import PathName, without_compression
from kbkit.files.listing import open_files
from kbkit.records import Claim, Label
from kbkit.sources.fields import CLAIM_FIELDS, Fields, as_label, find_field, missing_field
from kbkit.sources.formats.json_lines import object_pieces
from kbkit.sources.pieces import MalformedError, Rejected
from kbkit.sources.recognition import is_blank

__all__ = ["CLAIM_CHARACTERS", "ClaimOptions", "ClaimSet", "Claims", "read_claims"]

logger = logging.getLogger(__name__)

Claims = PathName | Iterable[str | Mapping[str, Any] | Claim]
"""A file, folder, glob or `-`, or else the claims themselves."""

CLAIM_CHARACTERS = 10_000

_ID_FIELDS = ("id", "claimid", "exid", "queryid", "qid", "uid", "claimno", "no", "#", "ref")
_LABEL_FIELDS = ["label", "claimlabel", "goldlabel", "gold", "truelabel", "groundtruth", "veracity"]
_LABEL_FIELDS += ["truth", "expected", "rating", "verdict", "answer"]
_BLANK = "blank"
_SPLIT = re.compile(r"(claims_)?(train|dev|val|validation|test)")


@dataclass(frozen=True, slots=True)
class ClaimSet:
    """Claims in their file's order."""

    name: str
    claims: list[Claim]
    rows: list[Fields] = field(default_factory=list)
    """Every record as its file has it, with the id, the claim and the label."""
    skipped: dict[int, str] = field(default_factory=dict)
    """The places in `rows` that gave no claim, each with its reason."""

    @property
    def left_out(self) -> dict[str, int]:
        """How many records gave no claim, by reason."""
        return dict(Counter(self.skipped.values()))


class _Found(NamedTuple):
    """A claim whose label is still as its file spells it, and among its `meta`."""

    source: str
    line: int
    row: Fields
    claim: Claim
    label_fields: Sequence[str]

    def spelling(self, column: str | None) -> str:
        value = None if column is None else self.row[column]
        return "" if value is None else str(value).strip()


def read_claims(source: Claims, options: ClaimOptions = ClaimOptions()) -> ClaimSet:  # noqa: B008
    """Read a claim set whole. Any malformed record raises InputError."""
    check_encoding(options.encoding)
    if options.format not in (None, *FORMATS):
        raise OptionError(
            f"Claims have no format {options.format!r}. Choose from {', '.join(FORMATS)}"
        )
    if isinstance(source, str | os.PathLike):
        where = "standard input" if source == "-" else os.fspath(source)
        name, found = _name_of(source), _from_files(source, options)
    else:
        single = isinstance(source, Claim | Mapping)
        where, name = "the claims given", "claims"
        found = _from_objects([source] if single else source, where, options)
    claim_set = _labelled(name, list(found), options)
    counts = ", ".join(f"{count} {reason}" for reason, count in claim_set.left_out.items())
    if claim_set.left_out.keys() - {_BLANK}:
        counts += ". --keep-disputed keeps claims with such labels"
    if not claim_set.claims:
        raise InputError(f"{where}: there are no claims" + (f" but {counts}" if counts else ""))
    if counts:
        logger.info("Left out of %s: %s.", name, counts)
    return claim_set


def _name_of(source: PathName) -> str:
    """The file's stem, after its folder's name if the stem is only that of a split."""
    if source == "-":
        return "stdin"
    path = Path(os.path.abspath(without_compression(os.fspath(source))))  # noqa: PTH100
    name = f"{path.parent.name}/{path.stem}" if _SPLIT.fullmatch(path.stem) else path.stem
    return name.encode(errors="replace").decode()


def _from_files(source: PathName, options: ClaimOptions) -> Iterator[_Found]:
    for file in open_files([source], label="Reading claims"):
        if not file.found and is_blank(file, options.encoding):
            raise InputError(f"{file.name} is empty")
        for row in claim_rows(file, options):
            yield _claim_of(row, options)


def _from_objects(items: Iterable[Any], where: str, options: ClaimOptions) -> Iterator[_Found]:
    items = list(items)
    records = map(_as_record, items)
    for row in piece_rows(object_pieces(records, where), where):
        item = items[row[1] - 1]
        found = _claim_of(row, options if isinstance(item, Mapping) else ClaimOptions())
        if isinstance(item, Claim):
            claim = Claim(found.claim.id, found.claim.text, item.label, item.meta)
            label = {"label": item.label} if item.label else {}
            found = found._replace(claim=claim, row={**item.meta, **found.row, **label})
        yield found


def _as_record(item: Any) -> Any:
    if isinstance(item, Claim):
        return {"id": item.id, "claim": item.text}
    return {"claim": item} if isinstance(item, str) else item


@lru_cache(maxsize=256)
def _roles(names: tuple[str, ...], options: ClaimOptions) -> tuple[str, str | None, list[str]]:
    """The claim's field, the id's, and those that may hold the label, likeliest first."""
    text = find_field(names, options.claim_field, CLAIM_FIELDS)
    if text is None:
        raise MalformedError(missing_field("claim", options.claim_field, names))
    others = [name for name in names if name != text]
    id_ = find_field(others, options.id_field, _ID_FIELDS)
    if options.id_field and id_ is None:
        raise MalformedError(missing_field("id", options.id_field, names))
    labels = [find_field(others, options.label_field, [key]) for key in _LABEL_FIELDS]
    return text, id_, list(dict.fromkeys(filter(None, labels)))


def _claim_of(row: ClaimRow, options: ClaimOptions) -> _Found:
    source, line, original = row
    fields = dict(original)
    try:
        text_field, id_field, label_fields = _roles(tuple(fields), options)
        text = fields.pop(text_field)
        if not isinstance(text, str | None):
            raise MalformedError(f"the field {text_field!r} is not text")
        text = (text or "").strip()
        if len(text) > CLAIM_CHARACTERS:
            raise MalformedError(
                f"the claim has {len(text):,} characters, and the limit is {CLAIM_CHARACTERS:,}"
            )
        id_ = "" if id_field is None else as_label(fields.pop(id_field), "id").strip()
    except MalformedError as error:
        raise InputError(str(Rejected(source, line, str(error)))) from None
    return _Found(source, line, original, Claim(id_, text, None, fields), label_fields)


def _labelled(name: str, found: list[_Found], options: ClaimOptions) -> ClaimSet:
    if options.label_field and found and not any(one.label_fields for one in found):
        cause = missing_field("label", options.label_field, list(found[0].row))
        raise InputError(f"{found[0].source}: {cause}")
    rows = [one.row for one in found]
    skipped = {at: _BLANK for at, one in enumerate(found) if not one.claim.text}
    places = [at for at in range(len(found)) if at not in skipped]
    found = [found[at] for at in places]
    # A report's corrected `verdict` is the label only where `label` is absent or never filled in.
    filled = {column for one in found for column in one.label_fields if one.spelling(column)}
    columns = [next(filter(filled.__contains__, one.label_fields), None) for one in found]
    keys = {
        spelling: label_key(spelling)
        for spelling in set(map(_Found.spelling, found, columns, strict=True))
    }
    meanings = meanings_of(set(keys.values()), options.labels)
    claims = []
    unknown: dict[str, _Found] = {}
    for ordinal, (at, one, column) in enumerate(zip(places, found, columns, strict=True), 1):
        claim, key = one.claim, keys[one.spelling(column)]
        label, meaning = claim.label, meanings.get(key)
        if isinstance(meaning, Label):
            label = meaning
            del claim.meta[str(column)]
        elif meaning and not options.keep_disputed:
            skipped[at] = meaning
            continue
        elif not meaning and key not in NO_LABEL:
            unknown.setdefault(one.spelling(column), one)
        claims.append(Claim(claim.id or str(ordinal), claim.text, label, claim.meta))
    if unknown and options.check_labels:
        raise _unknown_labels(unknown)
    return ClaimSet(name, claims, rows, skipped)


def _unknown_labels(unknown: Mapping[str, _Found]) -> InputError:
    (spelling, first), *others = unknown.items()
    more = ", ".join(repr(other[:40]) for other, _ in others[:8])
    example = shlex.quote(f"{' '.join(spelling[:40].split())}=supported")
    cause = (
        f"unknown label {spelling[:40]!r}{f' (and later {more})' if more else ''}."
        f" Say what it means, as in --label {example}"
    )
    return InputError(str(Rejected(first.source, first.line, cause)))
