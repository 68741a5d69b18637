"""The spellings of a claim's label."""

from collections.abc import Iterable

from kbkit.errors import OptionError
from kbkit.records import Label
from kbkit.sources.fields import field_key

DISPUTED = "disputed"
HALF_TRUE = "half-true"

type Meaning = Label | str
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
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
NO_LABEL = ("", "-", "–", "—", "?", "na", "nan", "null", "none", "tbd", "unlabelled", "unlabeled")


def label_key(spelling: str) -> str:
    """A spelling without case, spaces or punctuation. A number keeps its sign and its point."""
    try:
        return f"{float(spelling):g}"
    except ValueError:
        return field_key(spelling)


def combined(spellings: Iterable[str]) -> str:
    """One label from those of a claim's pieces of evidence, by Climate-FEVER's rule."""
    meanings = {_MEANINGS.get(label_key(spelling), spelling) for spelling in spellings}
    meanings.discard(Label.NOT_ENOUGH_INFO)
    if meanings == {Label.SUPPORTED, Label.REFUTED}:
        return DISPUTED
    return " and ".join(sorted(meanings)) if meanings else Label.NOT_ENOUGH_INFO


def meanings_of(keys: set[str], own: Iterable[tuple[str, str]]) -> dict[str, Meaning]:
    """What labels mean in a set that has these `keys`, with the user's `own` spellings."""
    meanings = dict(_MEANINGS)
    # 1 and 0 mean true and false. Beside a 2 they number the classes, in any order.
    if {key for key in keys if key.lstrip("-").replace(".", "").isdigit()} <= {"0", "1"}:
        meanings |= {"1": Label.SUPPORTED, "0": Label.REFUTED}
    for spelling, usual in own:
        if label_key(usual) not in _MEANINGS:
            raise OptionError(
                f"{usual!r} is not a label. Use supported, refuted, not-enough-info or disputed"
            )
        meanings[label_key(spelling)] = _MEANINGS[label_key(usual)]
    return meanings
