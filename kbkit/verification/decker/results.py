"""What training reports."""

from msgspec import Struct

from kbkit.records import Label


class Epoch(Struct, frozen=True):
    number: int
    loss: float
    dev_accuracy: float
    dev_loss: float


class DeckerTraining(Struct, frozen=True):
    """The dev claims choose the epoch that is kept, and fit the calibration."""

    folder: str
    labels: list[Label]
    claims: int
    dev_claims: int
    epochs: list[Epoch]
    best: Epoch
