"""The settings and the result of training a verifier. This module does not import torch."""

from dataclasses import dataclass

from msgspec import Struct

from kbkit.errors import OptionError
from kbkit.models.epochs import Epoch


@dataclass(frozen=True, slots=True, kw_only=True)
class AdapterOptions:
    """The bundled weights were trained with the defaults, and `from_base`."""

    epochs: int = 1
    learning_rate: float = 3e-4
    rank: int = 16
    layers: int = 6
    """How many of the top layers are adapted. Those below cost no backward pass."""
    from_base: bool = False
    """Start from the default NLI model as published, and not from the bundled adapter."""

    def __post_init__(self) -> None:
        for name in ("epochs", "rank", "layers"):
            if getattr(self, name) < 1:
                raise OptionError(f"{name} must be at least 1, not {getattr(self, name)}")
        if not 0 < self.learning_rate < 1:
            raise OptionError(f"the learning rate must be between 0 and 1: {self.learning_rate}")


class VerifierScores(Struct, frozen=True):
    """Shares of the held-out examples, each `None` if there is no example of its kind."""

    accuracy: float
    true_against_false: float | None
    """Of the supported and the refuted, those for which the right one of the two is likelier."""
    false_supported: float | None
    """Of the refuted, those judged to be supported."""
    loss: float


class VerifierTraining(Struct, frozen=True):
    """An example is a claim with one passage. The held-out ones choose the epoch that is kept."""

    folder: str
    claims: int
    examples: int
    held_out: int
    epochs: list[Epoch]
    before: VerifierScores
    after: VerifierScores
