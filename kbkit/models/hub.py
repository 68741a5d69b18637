"""Models from the Hugging Face hub. The network is used only for what is not on disk yet."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from kbkit.errors import ModelError
from kbkit.files.urls import without_credentials

log = logging.getLogger(__name__)

REVISIONS = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": (
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
    ),
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The default models' commits. Bundled weights and stored vectors fit only these."""

_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_SETTINGS = ("*.json", "vocab.txt", "merges.txt", "*.model")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SHARD = re.compile(r"-\d+-of-(\d+)\.")
_ALL_FETCHED = ".all-settings"
_SECONDS = 10


def is_model(folder: Path) -> bool:
    return (
        (folder / "config.json").is_file()
        and any(_are_whole(list(folder.glob(pattern))) for pattern in _WEIGHTS)
        and any(any(folder.glob(pattern)) for pattern in _TOKENIZERS)
    )


def _are_whole(weights: list[Path]) -> bool:
    """An interrupted download can leave only some of the shards."""
    counts = [int(shard[1]) if (shard := _SHARD.search(each.name)) else 1 for each in weights]
    return bool(weights) and len(weights) >= min(counts)


def snapshot(name: str, *, expecting: str = "config.json") -> Path:
    """The model's folder, with the file `expecting` if the hub has one.

    The cache is shared with other programs, which fetch only the files that they read.
    """
    import huggingface_hub as hub

    revision, cached = REVISIONS.get(name), None
    try:
        config = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(config, str) and is_model(Path(config).parent):
            cached = Path(config).parent
            # The hub's client gives None only for a file that it has never looked for.
            known = hub.try_to_load_from_cache(name, expecting, revision=revision) is not None
            if known or (cached / _ALL_FETCHED).exists():
                return cached
        # A model that is here stays at its commit, which any stored vectors were made with.
        folder = _download(name, cached.name if cached else revision)
    except Exception as error:  # The hub passes on the errors of whichever HTTP library it uses.
        if cached and isinstance(error, hub.errors.OfflineModeIsEnabled):
            log.warning("Using %s without a %s, which is not in the cache.", name, expecting)
            return cached
        if cached:
            raise ModelError(
                f"the cached model {name} has no {expecting}, and the hub cannot be asked for one "
                f"({cause_of(error)}). If it needs none, set HF_HUB_OFFLINE=1"
            ) from error
        raise _absent(name, revision, error) from error
    if not folder:
        raise ModelError(f"the model {name} has no PyTorch weights or no tokenizer")
    return folder


def _download(name: str, revision: str | None) -> Path | None:
    import huggingface_hub as hub

    hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    # Downloads retry for minutes, so one plain request first finds out whether they can work.
    hub.get_hf_file_metadata(
        hub.hf_hub_url(name, "config.json", revision=revision), timeout=_SECONDS
    )
    log.info("Downloading the model %s. This happens once.", name)
    for weights in _WEIGHTS:
        wanted = [*_SETTINGS, weights]
        folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=wanted))
        if is_model(folder):
            with suppress(OSError):  # A shared cache may be read-only.
                (folder / _ALL_FETCHED).touch()
            return folder
    return None


def _absent(name: str, revision: str | None, error: Exception) -> ModelError:
    import huggingface_hub as hub

    if isinstance(error, hub.errors.HfHubHTTPError | hub.errors.HFValidationError):
        remedy = "Check its name, set HF_TOKEN if it is private"
    else:
        remedy = (
            "Run this once with a connection, copy the model into "
            f"{hub.constants.HF_HUB_CACHE} from a machine that has it"
        )
    pinned = f", at revision {revision[:7]}," if revision else ""
    return ModelError(
        f"the model {name}{pinned} is not on this machine and cannot be downloaded "
        f"({cause_of(error)}). {remedy}, or name a folder that holds it"
    )


def cause_of(error: Exception) -> str:
    """The first line of another library's error."""
    line = without_credentials(str(error).strip().partition("\n")[0])
    return line[:300].rstrip(".") or type(error).__name__
