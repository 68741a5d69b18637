"""The spellings of a claim's label."""

from collections.abc import Iterable

from kbkit.records import Label
from kbkit.sources.fields import field_key

DISPUTED = "disputed"
HALF_TRUE = "half-true"

Meaning = Label | str
"""A label, or the reason why a claim that has none of the three is left out."""

_SPELLINGS: dict[Meaning, str] = {
    Label.SUPPORTED: """supported supports support supporting true t yes y correct accurate
        entailment entails entailed confirmed ✓ ✔ ✅""",
    Label.REFUTED: """refuted refutes refute refuting false f no n incorrect inaccurate untrue wrong
        contradict contradicts contradicted contradiction fake pantsfire pantsonfire ✗ ✘ ❌""",
    Label.NOT_ENOUGH_INFO: """notenoughinfo notenoughinformation notenoughevidence nei neutral
        noinfo noevidence insufficient insufficientevidence insufficientinfo insufficientinformation
        unverifiable notverifiable unproven unverified unknown""",
    DISPUTED: "disputed conflicting conflictingevidence conflictingevidencecherrypicking",
    HALF_TRUE: "halftrue mixture mixed partlytrue partiallytrue",
}
MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
NO_LABEL = ("", "-", "–", "—", "?", "na", "nan", "null", "none", "tbd", "unlabelled", "unlabeled")


def label_key(spelling: str) -> str:
    """A spelling without case, spaces or punctuation. A number keeps its sign and its point."""
    try:
        return f"{float(spelling):g}"
    except ValueError:
        return field_key(spelling)


def combined(spellings: Iterable[str]) -> str:
    """One label from those of a claim's pieces of evidence, by Climate-FEVER's rule."""
    meanings = {MEANINGS.get(label_key(spelling), spelling) for spelling in spellings}
    meanings.discard(Label.NOT_ENOUGH_INFO)
    if meanings == {Label.SUPPORTED, Label.REFUTED}:
        return DISPUTED
    return " and ".join(sorted(meanings)) if meanings else Label.NOT_ENOUGH_INFO
