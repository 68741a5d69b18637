"""Models from the Hugging Face hub. The network is used only for what is not on disk yet."""

import logging
from pathlib import Path

from kbkit.errors import ModelError

log = logging.getLogger(__name__)

_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_SETTINGS = ("*.json", "vocab.txt", "merges.txt", "*.model")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_ALL_FETCHED = ".all-settings"
_SECONDS = 10


def is_model(folder: Path) -> bool:
    return all(
        any(any(folder.glob(pattern)) for pattern in choices)
        for choices in (["config.json"], _WEIGHTS, _TOKENIZERS)
    )


def snapshot(name: str, *, expecting: str = "config.json") -> Path:
    """The model's folder, with the file `expecting` if the hub has one.

    The cache is shared with other programs, which fetch only the files that they read.
    """
    import huggingface_hub as hub

    try:
        if isinstance(config := hub.try_to_load_from_cache(name, "config.json"), str):
            folder = Path(config).parent
            if is_model(folder) and any((folder / f).exists() for f in (expecting, _ALL_FETCHED)):
                return folder
        hub.constants.HF_HUB_DISABLE_TELEMETRY = True
        # Downloads retry for minutes, so one plain request first finds out whether they can work.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=_SECONDS)
        log.info("Downloading the model %s. This happens once.", name)
        for weights in _WEIGHTS:
            folder = Path(hub.snapshot_download(name, allow_patterns=[*_SETTINGS, weights]))
            if is_model(folder):
                (folder / _ALL_FETCHED).touch()
                return folder
    except Exception as error:  # The hub passes on the errors of whichever HTTP library it uses.
        if isinstance(error, hub.errors.HfHubHTTPError | hub.errors.HFValidationError):
            remedy = "Check its name, set HF_TOKEN if it is private"
        else:
            remedy = (
                "Run this once with a connection, copy the model into "
                f"{hub.constants.HF_HUB_CACHE} from a machine that has it"
            )
        raise ModelError(
            f"the model {name} is not on this machine and cannot be downloaded "
            f"({cause_of(error)}). {remedy}, or name a folder that holds it"
        ) from error
    raise ModelError(f"the model {name} has no PyTorch weights or no tokenizer")


def cause_of(error: Exception) -> str:
    """The first line of another library's error."""
    return str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
