"""A trained Decker in its folder, with the options that it was trained with."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import msgspec
from safetensors import SafetensorError

from kbkit.errors import ModelError
from kbkit.evidence.options import Pipeline
from kbkit.models.checkpoint import Checkpoint, locate
from kbkit.models.sharing import loaded_once
from kbkit.records import Label
from kbkit.verification.decker.options import DeckerOptions
from kbkit_decker import checkpoints
from kbkit_decker.model import Decker

log = logging.getLogger(__name__)

TUNED_ENCODER = "encoder"


class Settings(msgspec.Struct, frozen=True):
    """The `feed` of a model's config."""

    labels: list[Label]
    pipeline: Pipeline
    encoder_fingerprint: str
    options: DeckerOptions


@dataclass(frozen=True, slots=True)
class Trained:
    model: Decker
    settings: Settings
    encoder: Checkpoint


def load(name: str | PathLike[str] | None) -> Trained:
    """The model in the folder `name`, or the bundled one."""
    folder = Path(name).expanduser() if name else checkpoints.BUNDLED
    files = [folder / checkpoints.CONFIG, folder / checkpoints.WEIGHTS]
    if not all(file.is_file() for file in files):
        raise ModelError(f"{folder} is not a model that `kbkit train decker` has finished")
    model, settings = _read(folder.resolve(), max(file.stat().st_mtime_ns for file in files))
    if settings.options.tuning != "frozen":
        return Trained(model, settings, locate(str(folder.resolve() / TUNED_ENCODER)))
    encoder = locate(settings.options.encoder)
    if encoder.fingerprint() != settings.encoder_fingerprint:
        log.warning("The encoder %s is not the one that Decker was trained on.", encoder.name)
    return Trained(model, settings, encoder)


@loaded_once(2)
def _read(folder: Path, modified: int) -> tuple[Decker, Settings]:
    try:
        model, feed = checkpoints.load(folder)
        settings = msgspec.convert(feed, Settings)
    except (msgspec.DecodeError, SafetensorError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"{folder} is not a Decker model that kbkit can read: {cause}") from error
    if len(settings.labels) != model.architecture.labels:
        raise ModelError(f"{folder / checkpoints.CONFIG} does not name each of the model's labels")
    return model, settings
