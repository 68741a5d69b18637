"""Every threshold between a model's outputs and a verdict.

The defaults take a verifier's probabilities as they are. Those fitted for a trained verifier are
in `thresholds.json`, beside its weights.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from kbkit.errors import ModelError

FILE = "thresholds.json"

RELEVANCE_BAR = 0.05
"""The scorer's confidence from which a sentence counts as evidence, in verdicts and coverage."""


class Calibration(Struct, frozen=True, forbid_unknown_fields=True):
    """Turns the log odds of support and of refutation, each against neither, into honest ones."""

    scale: float = 1.0
    bias: tuple[float, float] = (0.0, 0.0)
    relevance: tuple[float, float] = (0.0, 0.0)
    """What the passage's relevance, from -1 to 1, adds to each."""


class Standard(Struct, frozen=True, forbid_unknown_fields=True):
    """The standard of proof for one kind of evidence."""

    calibration: Calibration = Calibration()
    support: float = 0.5
    """The probability that SUPPORTED needs."""
    refute: float = 0.5
    indirect: float = 0.8
    """What a verdict needs from several documents together, and SUPPORTED from articles on what
    people say, which restate each side in their own words."""
    sure: float = 0.7
    """The probability under which a verdict is marked for review."""


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    retrieved: Standard = Standard()
    in_hand: Standard = Standard()
    """For sources that are given or small, and so are read whether or not they look relevant."""
    attention: float = 2.0
    """How steeply a more relevant passage outweighs a less relevant one."""
    binary: tuple[float, float, float, float, float] = (1.0, 0.0, 0.0, 0.0, 0.0)
    """A logistic regression on `weighing.binary_features`."""

    def standard(self, *, in_hand: bool) -> Standard:
        return self.in_hand if in_hand else self.retrieved


_WARY = Standard(Calibration(bias=(0.0, -2.0), relevance=(0.0, 2.0)))
UNTUNED_NLI = Thresholds(retrieved=_WARY, in_hand=_WARY)
"""Such a model takes a passage about something else for a contradiction, the more so the further
off it is. These values allow for that, and are not fitted."""


def fitted_in(folder: Path) -> Thresholds | None:
    path = folder / FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=Thresholds) if path.exists() else None
    except msgspec.DecodeError as error:
        raise ModelError(f"{path} cannot be read: {error}") from error
