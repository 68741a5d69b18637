"""A model as a folder: `config.json` and `model.safetensors`. Loading one runs no code."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import safetensors.torch

from kbkit_decker.architecture import Architecture
from kbkit_decker.model import Decker

BUNDLED = Path(__file__).parent / "weights"
CONFIG = "config.json"
WEIGHTS = "model.safetensors"


class Config(msgspec.Struct, frozen=True):
    decker_format: Literal[1]
    architecture: Architecture
    feed: dict[str, Any]
    """The caller's own record of how it made the inputs, and of what the labels mean."""


def save(model: Decker, feed: dict[str, Any], folder: Path) -> None:
    """Weights are stored in float16. The config comes last, and marks the folder as whole."""
    halved = {name: weight.detach().half() for name, weight in model.named_parameters()}
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(model.state_dict() | halved))
    config = msgspec.json.encode(Config(1, model.architecture, feed))
    (folder / CONFIG).write_bytes(msgspec.json.format(config) + b"\n")


def load(folder: Path = BUNDLED) -> tuple[Decker, dict[str, Any]]:
    """The model in float32, ready to answer, and the `feed` that it was saved with."""
    config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=Config)
    model = Decker(config.architecture)
    model.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    return model.eval(), config.feed
