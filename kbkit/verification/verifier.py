"""What kbkit needs from anything that judges a claim against a passage."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.records import Label, Verifier
from kbkit.retrieval.users import name_of

type Floats = NDArray[np.float64]
type Pair = tuple[str, str]
"""A claim and a passage."""

LABELS = tuple(Label)
"""The order of every row of probabilities."""

# A model of two classes that says "no" cannot tell a refutation from a lack of evidence.
_LABEL_WORDS = {
    Label.SUPPORTED: ("entail", "support", "true", "consistent"),
    Label.REFUTED: ("contradict", "refute", "false"),
    Label.NOT_ENOUGH_INFO: ("neutral", "not", "non", "nei", "noinfo", "unsupp", "incons", "halluc"),
}


class Probabilities(dict[str, float]):
    """What a verifier of kbkit's own gives for a pair, with what else it knows."""

    claim_cut = False


@dataclass(frozen=True, slots=True)
class Reading:
    """A verifier's view of a claim, given one passage."""

    probabilities: Floats
    claim_cut: bool = False
    quotation: str = ""
    """The deciding words, if the verifier names them."""


def read(verifier: Verifier, pairs: Sequence[Pair]) -> list[Reading]:
    """Ask once for each distinct pair, and check the answers' shape. Errors pass through."""
    distinct = list(dict.fromkeys(pairs))
    given: object = verifier.judge(distinct) if distinct else []
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise _misshapen(verifier, given, "it must give a list, with a mapping for each pair")
    if len(answers := list(given)) != len(distinct):
        raise _misshapen(verifier, answers, f"{len(answers)} answers for {len(distinct)} pairs")
    readings = {pair: _reading(verifier, one) for pair, one in zip(distinct, answers, strict=True)}
    return [readings[pair] for pair in pairs]


def read_each(verifier: Verifier, groups: Sequence[Sequence[Pair]]) -> list[list[Reading]]:
    """`read` for several groups of pairs, in one call to the verifier."""
    readings = iter(read(verifier, [pair for pairs in groups for pair in pairs]))
    return [[next(readings) for _ in pairs] for pairs in groups]


def _reading(verifier: Verifier, answer: object) -> Reading:
    if not isinstance(answer, Mapping) or not answer:
        raise _misshapen(verifier, answer, 'an answer is a mapping, such as {"SUPPORTED": 0.9}')
    shares: dict[Label, float] = {}
    for name, share in answer.items():
        if not (label := meaning_of(str(name))):
            raise _misshapen(verifier, answer, f"{name!r} is none of {', '.join(LABELS)}")
        if not (isinstance(share, Real | np.bool_) and 0 <= float(share) <= 1.0001):
            raise _misshapen(verifier, answer, f"{share!r} is no probability")
        shares[label] = shares.get(label, 0.0) + float(share)
    shares.setdefault(Label.NOT_ENOUGH_INFO, max(0.0, 1 - sum(shares.values())))
    row = np.array([shares.get(label, 0.0) for label in LABELS])
    if not row.any():
        raise _misshapen(verifier, answer, "its probabilities are all 0")
    extras = getattr(answer, "claim_cut", False), getattr(answer, "quotation", "")
    return Reading(row / row.sum(), *extras)


def _misshapen(verifier: Verifier, given: object, cause: str) -> ModelError:
    return ModelError(f"the verifier {name_of(verifier)} gave {reprlib.repr(given)}: {cause}")


def meaning_of(name: str) -> Label | None:
    letters = "".join(filter(str.isalpha, name.lower()))
    return next((label for label, words in _LABEL_WORDS.items() if letters.startswith(words)), None)


def as_mapping(row: Floats, *, claim_cut: bool) -> Probabilities:
    answer = Probabilities(zip(LABELS, row.tolist(), strict=True))
    answer.claim_cut = claim_cut
    return answer


def softmax(logits: NDArray[np.floating]) -> Floats:
    odds = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))
