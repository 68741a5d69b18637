"""A model's files, found in a folder or fetched once from the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from kbkit.errors import KbkitError, ModelError
from kbkit.models import hub

_FINGERPRINT_STRIDE = 1 << 23


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str
    """The hub's commit, or for a folder a digest that changes whenever its files do."""
    config: dict[str, Any] = field(compare=False)

    @property
    def labels(self) -> list[str]:
        """The names of the outputs, in order."""
        named = self.config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        return [str(named[index]) for index in sorted(named, key=int)]

    @property
    def width(self) -> int:
        """That of a token's vector, or 0 if the config does not say."""
        names = ("hidden_size", "dim", "d_model", "n_embd", "emb_dim")
        return next((self.config[name] for name in names if name in self.config), 0)

    @property
    def is_encoder(self) -> bool:
        return self.width > 0 and not self.config.get("is_encoder_decoder")

    @property
    def pad_id(self) -> int:
        return self.config.get("pad_token_id") or 0

    def fingerprint(self) -> str:
        """A digest of samples of the weights, which is the same wherever they are kept."""
        digest = xxhash.xxh3_128()
        for path in sorted(self.folder.glob("*.safetensors")):
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size, _FINGERPRINT_STRIDE):
                    file.seek(offset)
                    digest.update(file.read(1 << 16))
        return digest.hexdigest()


@contextmanager
def blaming(checkpoint: Checkpoint) -> Iterator[None]:
    try:
        yield
    except KbkitError:
        raise
    except Exception as error:  # tokenizers and safetensors raise bare Exceptions.
        raise ModelError(
            f"the model {checkpoint.name} cannot be run: {hub.cause_of(error)}"
        ) from error


def locate(name: str, *, expecting: str = "config.json") -> Checkpoint:
    """Find a model by folder or hub name. `expecting` is as in `hub.snapshot`."""
    folder = Path(name).expanduser()
    if hub.is_model(folder):
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.glob("*.*")]
        revision = xxhash.xxh3_128_hexdigest(repr((folder.resolve(), sorted(stamps))).encode())
    elif folder.exists() or folder.is_absolute() or name.startswith("."):
        raise ModelError(f"{name} is not a model folder, with config.json, weights and a tokenizer")
    else:
        folder = hub.snapshot(name, expecting=expecting)
        revision = folder.name
    try:
        config = msgspec.json.decode((folder / "config.json").read_bytes(), type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise ModelError(f"{folder / 'config.json'} cannot be read: {error}") from error
    return Checkpoint(name, folder, revision, config)
