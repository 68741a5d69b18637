"""How well a verifier judges examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbkit.records import Label
from kbkit.verification.training.examples import Example
from kbkit.verification.training.options import VerifierScores


def right_labels(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([[label in example.labels for label in Label] for example in examples])


def scores_of(logits: NDArray[np.float32], examples: Sequence[Example]) -> VerifierScores:
    """The columns of `logits` are in the order of `Label`."""
    right, answers = right_labels(examples), logits.argmax(1)
    is_true, is_false = (right[:, column] & (right.sum(1) == 1) for column in (0, 1))
    prefers_true = logits[:, 0] > logits[:, 1]
    whole, allowed = (np.logaddexp.reduce(x, 1) for x in (logits, np.where(right, logits, -np.inf)))
    return VerifierScores(
        float(right[np.arange(len(right)), answers].mean()),
        _share((prefers_true == is_true)[is_true | is_false]),
        _share(answers[is_false] == 0),
        float((whole - allowed).mean()),
    )


def _share(hits: NDArray[np.bool_]) -> float | None:
    return float(hits.mean()) if len(hits) else None
