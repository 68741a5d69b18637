"""A model's files, found in a folder or fetched once from the Hugging Face hub."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from kbkit.errors import ModelError

log = logging.getLogger(__name__)

_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_SETTINGS = ("*.json", "vocab.txt", "merges.txt", "*.model")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_HUB_SECONDS = 10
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

    def fingerprint(self) -> str:
        """A digest of samples of the weights, which is the same wherever they are kept."""
        digest = xxhash.xxh3_128()
        for path in sorted(self.folder.glob("*.safetensors")):
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size, _FINGERPRINT_STRIDE):
                    file.seek(offset)
                    digest.update(file.read(1 << 16))
        return digest.hexdigest()

    @property
    def has_segments(self) -> bool:
        """Whether the model is told which text of a pair each token is from."""
        return bool(self.config.get("type_vocab_size", 0) > 1)


def locate(name: str) -> Checkpoint:
    """Find a model by folder or hub name. The network is used only if it is not on disk yet."""
    folder = Path(name).expanduser()
    if _is_whole(folder):
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.glob("*.*")]
        revision = xxhash.xxh3_128_hexdigest(repr((folder.resolve(), sorted(stamps))).encode())
    elif folder.exists() or folder.is_absolute() or name.startswith("."):
        raise ModelError(f"{name} is not a model folder, with config.json, weights and a tokenizer")
    else:
        folder = _from_hub(name)
        revision = folder.name
    try:
        config = msgspec.json.decode((folder / "config.json").read_bytes(), type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise ModelError(f"{folder / 'config.json'} cannot be read: {error}") from error
    return Checkpoint(name, folder, revision, config)


def _is_whole(folder: Path) -> bool:
    return all(
        any(any(folder.glob(pattern)) for pattern in choices)
        for choices in (["config.json"], _WEIGHTS, _TOKENIZERS)
    )


def _from_hub(name: str) -> Path:
    import huggingface_hub as hub

    try:
        known = hub.try_to_load_from_cache(name, "config.json")
        if isinstance(known, str) and _is_whole(Path(known).parent):
            return Path(known).parent
        # Downloads retry for minutes, so one plain request first finds out whether they can work.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=_HUB_SECONDS)
        log.info("Downloading the model %s. This happens once.", name)
        for weights in _WEIGHTS:
            patterns = [*_SETTINGS, weights]
            folder = Path(hub.snapshot_download(name, allow_patterns=patterns))
            if _is_whole(folder):
                return folder
    except Exception as error:  # The hub passes on the errors of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"the model {name} is not on this machine and cannot be downloaded ({cause}). "
            "Check the name and the connection, or give a folder that holds the model."
        ) from error
    raise ModelError(f"the model {name} has no PyTorch weights or no tokenizer")
