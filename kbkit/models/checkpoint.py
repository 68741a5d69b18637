"""A model's files, found in a folder or fetched once from the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from kbkit.errors import KbkitError, ModelError
from kbkit.models import hub

ADAPTER_CONFIG = "adapter.json"
ADAPTER_WEIGHTS = "adapter.safetensors"

_FINGERPRINT_STRIDE = 1 << 23


class AdapterConfig(msgspec.Struct, frozen=True):
    """The model that an adapter was trained on, and fits alone."""

    base: str
    revision: str
    fingerprint: str


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    folder: Path
    """With the config, the tokenizer and the weights. For an adapter, those of its base model."""
    revision: str
    """The hub's commit, or for a folder a digest that changes whenever its files do."""
    config: dict[str, Any] = field(compare=False)
    adapter: Path | None = None
    """The folder of an adapter, which is merged into the weights as they load."""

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
        adapter = [self.adapter / ADAPTER_WEIGHTS] if self.adapter else []
        for path in (*sorted(self.folder.glob("*.safetensors")), *adapter):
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
    """Find a model by folder or hub name, or an adapter. `expecting` is as in `hub.snapshot`."""
    folder = Path(name).expanduser()
    if (folder / ADAPTER_CONFIG).is_file():
        return _adapted(name, folder.absolute(), expecting)
    if hub.is_model(folder):
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.glob("*.*")]
        revision = xxhash.xxh3_128_hexdigest(repr((folder.resolve(), sorted(stamps))).encode())
    elif folder.exists() or folder.is_absolute() or name.startswith("."):
        raise ModelError(f"{name} is not a model folder, with config.json, weights and a tokenizer")
    else:
        folder = hub.snapshot(name, expecting=expecting)
        revision = folder.name
    return Checkpoint(name, folder, revision, _read(folder / "config.json", dict[str, Any]))


def adapter_config(folder: Path) -> AdapterConfig:
    return _read(folder / ADAPTER_CONFIG, AdapterConfig)


def adapter_fits(base: Checkpoint, folder: Path) -> bool:
    """Whether the adapter in `folder` was trained on these very weights, wherever they are kept."""
    if base.adapter or not (folder / ADAPTER_CONFIG).is_file():
        return False
    config = adapter_config(folder)
    return base.revision == config.revision or base.fingerprint() == config.fingerprint


def with_adapter(base: Checkpoint, folder: Path) -> Checkpoint:
    """`base`, under its own name, with an adapter that fits it."""
    if not (weights := folder / ADAPTER_WEIGHTS).is_file():
        raise ModelError(f"the adapter {folder} has lost its {ADAPTER_WEIGHTS}")
    revision = f"{base.revision}+{xxhash.xxh3_64_hexdigest(weights.read_bytes())}"
    return replace(base, revision=revision, adapter=folder.absolute())


def _adapted(name: str, folder: Path, expecting: str) -> Checkpoint:
    config = adapter_config(folder)
    if (Path(config.base) / ADAPTER_CONFIG).exists():
        raise ModelError(f"the adapter {name} names another adapter as its base model")
    base = locate(config.base, expecting=expecting)
    if not adapter_fits(base, folder):
        raise ModelError(
            f"the adapter {name} was trained on other weights than {config.base} has now. "
            f"It needs that model at revision {config.revision}"
        )
    return replace(with_adapter(base, folder), name=name)


def _read[Settings](file: Path, kind: type[Settings]) -> Settings:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise ModelError(f"{file} cannot be read: {error}") from error


def findable(name: str) -> str:
    """A folder's name as it can be found from any working directory. A hub name stays."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name
