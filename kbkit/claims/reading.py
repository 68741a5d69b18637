"""Claim sets, from a published file, a user's own table or list, or Python objects."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kbkit.claims import labels
from kbkit.claims.options import ClaimOptions
from kbkit.claims.published import as_claim_rows
from kbkit.claims.records import FORMATS, GIVEN, file_rows, object_rows
from kbkit.claims.rows import CLAIM_CHARACTERS, Row, claim_of
from kbkit.errors import InputError, OptionError
from kbkit.files.decoding import check_encoding
from kbkit.files.inputs import FileError, PathName, without_compression
from kbkit.files.listing import open_files
from kbkit.files.results import kind_of
from kbkit.records import Claim, Label
from kbkit.sources.fields import Fields
from kbkit.sources.objects import ArrowStream
from kbkit.sources.strays import BACKUP

__all__ = ["CLAIM_CHARACTERS", "ClaimOptions", "ClaimSet", "Claims", "read_claims"]

logger = logging.getLogger(__name__)

Claims = PathName | Iterable[str | Mapping[str, Any] | Claim | None] | ArrowStream
"""A file, folder, glob or `-`, or else the claims themselves: a list, frame, column or dataset."""

_BLANK = "blank"
_SPLIT = re.compile(r"(claims_)?(train|dev|val|valid|validation|test)")


@dataclass(frozen=True, slots=True)
class ClaimSet:
    """Claims in their file's order."""

    name: str
    claims: list[Claim]
    rows: list[Fields] = field(default_factory=list)
    """Every record as its file has it, with the id, the claim and the label."""
    skipped: dict[int, str] = field(default_factory=dict)
    """The places in `rows` that gave no claim, each with its reason."""
    paths: list[Path] = field(default_factory=list)
    """The files that it was read from, as absolute paths."""

    @property
    def left_out(self) -> dict[str, int]:
        """How many records gave no claim, by reason."""
        return dict(Counter(self.skipped.values()))


def read_claims(source: Claims, options: ClaimOptions = ClaimOptions()) -> ClaimSet:  # noqa: B008
    """Read a claim set whole. Any malformed record raises InputError.

    Python objects give one claim for each item, blanks included, unless `options.check_labels`.
    """
    check_encoding(options.encoding)
    if options.format not in (None, *FORMATS):
        raise OptionError(
            f"Claims have no format {options.format!r}. Choose from {', '.join(FORMATS)}"
        )
    if isinstance(source, str | os.PathLike):
        where = "standard input" if source == "-" else os.fspath(source)
        name, (rows, paths) = _name_of(source), _read_files(source, options)
    else:
        where, name, paths = GIVEN, "claims", []
        rows = as_claim_rows(object_rows(source, options), options)
    claims, skipped = _claims(rows, options, keep_all=where is GIVEN and not options.check_labels)
    claim_set = ClaimSet(name, claims, list(map(_as_given, rows)), skipped, paths)
    _note_left_out(claim_set, where)
    return claim_set


def _name_of(source: PathName) -> str:
    """The file's stem, after its folder's name if the stem is only that of a split."""
    if source == "-":
        return "stdin"
    path = Path(os.path.abspath(without_compression(os.fspath(source))))  # noqa: PTH100
    name = f"{path.parent.name}/{path.stem}" if _SPLIT.fullmatch(path.stem) else path.stem
    return name.encode(errors="replace").decode()


def _read_files(source: PathName, options: ClaimOptions) -> tuple[list[Row], list[Path]]:
    """Reports in a folder or glob are claim files only where there are no others."""
    files: dict[str, list[Row]] = {}
    reports: dict[str, list[Row]] = {}
    for file in open_files([source], label="Reading claims"):
        if file.found and BACKUP.search(file.name):
            continue
        if not file.found or kind_of(file) in (None, "export"):
            files.setdefault(file.name, []).extend(as_claim_rows(file_rows(file, options), options))
            continue
        reports[file.name] = []
        if file.suffix in (".csv", ".xlsx"):
            with suppress(FileError):  # It has no claim column, as a profile has none.
                reports[file.name] = as_claim_rows(file_rows(file, options), options)
    if files and reports:
        note = "Passed over %d file(s) that kbkit wrote, such as %s."
        logger.info(note, len(reports), next(iter(reports)))
    files = files or reports
    # A member of an archive is named after the archive.
    named = (Path(name).absolute() for name in files if source != "-")
    paths = (path for one in named for path in (one, *one.parents) if path.is_file())
    return list(chain.from_iterable(files.values())), list(dict.fromkeys(paths))


def _claims(
    rows: list[Row], options: ClaimOptions, *, keep_all: bool
) -> tuple[list[Claim], dict[int, str]]:
    """The labelled claims, and the places of the rows that give none."""
    found = {at: claim_of(row, options) for at, row in enumerate(rows)}
    skipped = {at: _BLANK for at, claim in found.items() if not (claim.text or keep_all)}
    found = {at: claim for at, claim in found.items() if at not in skipped}
    unscored = [] if options.keep_disputed or keep_all else [labels.DISPUTED, labels.HALF_TRUE]
    unscored += [labels.GRADED] if unscored and options.check_labels else []
    others = [replace(rows[at], fields=claim.meta) for at, claim in found.items()]
    labelled = zip(found.items(), labels.labels_of(others, options), strict=True)
    claims = []
    for ordinal, ((at, claim), (column, meaning)) in enumerate(labelled, 1):
        id_ = claim.id or str(ordinal)
        label = Label.REFUTED if meaning == labels.COUNTED_AS_REFUTED else meaning
        if given := rows[at].given:
            claims.append(Claim(id_, claim.text, given.label, given.meta, given.unsupported))
        elif meaning in unscored:
            skipped[at] = meaning
        else:
            label = label if isinstance(label, Label) else None
            unsupported = meaning in (labels.UNSUPPORTED, labels.COUNTED_AS_REFUTED)
            if column and (label or unsupported):
                del claim.meta[column]
            claims.append(Claim(id_, claim.text, label, claim.meta, unsupported))
    return claims, skipped


def _as_given(row: Row) -> Fields:
    if not (claim := row.given):
        return row.fields
    label = labels.UNSUPPORTED.upper() if claim.unsupported else claim.label
    return claim.meta | row.fields | ({"label": label} if label else {})


def _note_left_out(claim_set: ClaimSet, where: str) -> None:
    counts = ", ".join(f"{count} {reason}" for reason, count in claim_set.left_out.items())
    if claim_set.left_out.keys() - {_BLANK}:
        counts += ". --keep-disputed keeps claims with such labels"
    if not claim_set.claims:
        raise InputError(f"{where}: there are no claims" + (f" but {counts}" if counts else ""))
    if counts:
        logger.info("Left out of %s: %s.", claim_set.name, counts)
