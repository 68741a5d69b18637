"""What training reports."""

from msgspec import Struct

from kbkit.models.epochs import Epoch
from kbkit.records import Label

__all__ = ["DeckerTraining", "Epoch"]


class DeckerTraining(Struct, frozen=True):
    """The dev claims choose the epoch that is kept, and fit the calibration."""

    folder: str
    labels: list[Label]
    claims: int
    dev_claims: int
    epochs: list[Epoch]
    best: Epoch
