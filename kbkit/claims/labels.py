"""What a row's label means, however it is spelled."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kbkit.claims.options import ClaimOptions
from kbkit.claims.rows import Row, label_columns
from kbkit.errors import InputError, OptionError
from kbkit.records import Label
from kbkit.sources.fields import field_key, missing_field

DISPUTED = "disputed"
HALF_TRUE = "half-true"
GRADED = "rated neither true nor false"
UNSUPPORTED = "unsupported"
COUNTED_AS_REFUTED = "unsupported, counted as refuted"

type Meaning = Label | str
"""A label, or one of the kinds of claim above that have none of the three."""

_SPELLINGS: dict[Meaning, str] = {
    Label.SUPPORTED: """supported supports support supporting true t yes y correct accurate
        entailment entails entailed confirmed ✓ ✔ ✅""",
    Label.REFUTED: """refuted refutes refute refuting false f no n incorrect inaccurate untrue wrong
        contradict contradicts contradicted contradiction fake pantsfire pantsonfire ✗ ✘ ❌""",
    Label.NOT_ENOUGH_INFO: """notenoughinfo notenoughinformation notenoughevidence nei neutral
        noinfo noevidence insufficient insufficientevidence insufficientinfo insufficientinformation
        unverifiable notverifiable unproven unverified unknown""",
    UNSUPPORTED: "unsupported notsupported notentailment",
    COUNTED_AS_REFUTED: field_key(COUNTED_AS_REFUTED),
    DISPUTED: "disputed conflicting conflictingevidence conflictingevidencecherrypicking",
    HALF_TRUE: "halftrue mixture mixed partlytrue partiallytrue",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
_NO_LABEL = ("", "-", "–", "—", "?", "na", "nan", "null", "none", "tbd", "unlabelled", "unlabeled")


class Labelled(NamedTuple):
    column: str | None
    meaning: Meaning | None


def labels_of(rows: Sequence[Row], options: ClaimOptions) -> list[Labelled]:
    """Each row's label. The rows are read together, since `1` means true only where no 2 is."""
    columns = _columns(rows, options)
    spellings = [_spelling(row, column) for row, column in zip(rows, columns, strict=True)]
    usual, own = _usual_meanings(set(map(_key, spellings))), _own_meanings(options)
    labels = []
    unknown: dict[str, Row] = {}
    for row, column, spelling in zip(rows, columns, spellings, strict=True):
        name = spelling if row.label_name is None else row.label_name
        meaning = own.get(_key(spelling)) or own.get(_key(name)) or usual.get(_key(name))
        if not meaning and _key(name) not in _NO_LABEL:
            if row.graded:
                meaning = GRADED
            else:
                unknown.setdefault(name, row)
        labels.append(Labelled(column, meaning))
    if unknown and options.check_labels:
        raise _unknown_labels(unknown)
    return labels


def meaning_of(spelling: str) -> Meaning | None:
    return _MEANINGS.get(_key(spelling))


@lru_cache(maxsize=1024)
def _key(spelling: str) -> str:
    """A spelling without case, spaces or punctuation. A number keeps its sign and its point."""
    try:
        return f"{float(spelling):g}"
    except ValueError:
        return field_key(spelling)


def combined(spellings: Iterable[str]) -> str:
    """One label from those of a claim's pieces of evidence, by Climate-FEVER's rule."""
    meanings = {meaning_of(spelling) or spelling for spelling in spellings}
    meanings.discard(Label.NOT_ENOUGH_INFO)
    if meanings == {Label.SUPPORTED, Label.REFUTED}:
        return DISPUTED
    return " and ".join(sorted(meanings)) if meanings else Label.NOT_ENOUGH_INFO


def _columns(rows: Sequence[Row], options: ClaimOptions) -> list[str | None]:
    possible = [label_columns(tuple(row.fields), options.label_field) for row in rows]
    if options.label_field and rows and not any(possible):
        cause = missing_field("label", options.label_field, list(rows[0].fields))
        raise InputError(f"{rows[0].source}: {cause}")
    # A report's corrected `verdict` is the label only where `label` is absent or never filled in.
    pairs = zip(rows, possible, strict=True)
    filled = {column for row, columns in pairs for column in columns if _spelling(row, column)}
    return [next(filter(filled.__contains__, columns), None) for columns in possible]


def _spelling(row: Row, column: str | None) -> str:
    value = None if column is None else row.fields[column]
    return "" if value is None else str(value).strip()


def _usual_meanings(keys: set[str]) -> Mapping[str, Meaning]:
    # 1 and 0 mean true and false. Beside a 2 they number the classes, in any order.
    if {key for key in keys if key.lstrip("-").replace(".", "").isdigit()} <= {"0", "1"}:
        return _MEANINGS | {"1": Label.SUPPORTED, "0": Label.REFUTED}
    return _MEANINGS


def _own_meanings(options: ClaimOptions) -> Mapping[str, Meaning]:
    meanings = {}
    for spelling, usual in options.labels:
        if not (meaning := meaning_of(usual)):
            raise OptionError(
                f"{usual!r} is not a label. "
                "Use supported, refuted, not-enough-info, unsupported or disputed"
            )
        meanings[_key(spelling)] = meaning
    return meanings


def _unknown_labels(unknown: Mapping[str, Row]) -> InputError:
    (spelling, first), *others = unknown.items()
    more = ", ".join(repr(other[:40]) for other, _ in others[:8])
    example = shlex.quote(f"{' '.join(spelling[:40].split())}=supported")
    return first.error(
        f"unknown label {spelling[:40]!r}{f' (and later {more})' if more else ''}."
        f" Say what it means, as in --label {example}"
    )
