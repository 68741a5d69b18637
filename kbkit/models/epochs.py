"""How a training run goes, and what each epoch reports. This module does not import torch."""

from dataclasses import dataclass

from msgspec import Struct


@dataclass(frozen=True, slots=True)
class Schedule:
    """The rate rises for the share `warm_up` of all steps, and then falls to nothing."""

    epochs: int
    seed: int
    warm_up: float = 0.1
    weight_decay: float = 0.01


class Epoch(Struct, frozen=True):
    number: int
    loss: float
    dev_accuracy: float
    dev_loss: float
