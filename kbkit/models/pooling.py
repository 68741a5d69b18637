"""How a checkpoint wants its vectors made, as its sentence-transformers files say."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec

from kbkit.errors import ModelError
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.tokenizer import token_limit

MODULES = "modules.json"

_OLD_NAMES = {"cls_token": "cls", "mean_tokens": "mean"}


@dataclass(frozen=True, slots=True)
class Pooling:
    first_token: bool
    """Else the mean of all tokens."""
    normalised: bool
    tokens: int
    query_prefix: str
    document_prefix: str


def pooling_of(checkpoint: Checkpoint) -> Pooling:
    """A model without such files gets Contriever's way: the mean, compared by dot product."""

    def read(name: str, missing: Any) -> Any:
        path = checkpoint.folder / name
        try:
            return msgspec.json.decode(path.read_bytes()) if path.exists() else missing
        except msgspec.DecodeError as error:
            raise ModelError(f"{path} cannot be read: {error}") from error

    steps = {step["type"].rpartition(".")[2]: step["path"] for step in read(MODULES, [])}
    pooling = read(f"{steps['Pooling']}/config.json", {}) if "Pooling" in steps else {}
    modes = pooling.get("pooling_mode") or [
        _OLD_NAMES.get(name := key.removeprefix("pooling_mode_"), name)
        for key, chosen in pooling.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    mode = modes if isinstance(modes, str) else " and ".join(modes) or "mean"
    unknown = sorted(steps.keys() - {"Transformer", "Pooling", "Normalize"})
    unknown += [f"{mode} pooling"] * (mode not in ("cls", "mean"))
    unknown += ["pooling without the prompt"] * (not pooling.get("include_prompt", True))
    if unknown:
        raise ModelError(f"{checkpoint.name} needs {', '.join(unknown)}, which kbkit cannot do")

    settings = read("config_sentence_transformers.json", {})
    prompts = {name: text for name, text in (settings.get("prompts") or {}).items() if text}
    if not prompts and re.search(r"(^|[/-])e5-(small|base|large)", checkpoint.name):
        prompts = {"query": "query: ", "passage": "passage: "}  # E5 says so only in its card.
    longest = read("sentence_bert_config.json", {}).get("max_seq_length") or min(
        512, read("tokenizer_config.json", {}).get("model_max_length", 512)
    )
    return Pooling(
        first_token=mode == "cls",
        normalised="Normalize" in steps
        or settings.get("similarity_fn_name") == "cosine"
        or (
            bool(steps) and not settings.get("similarity_fn_name") and "dot" not in checkpoint.name
        ),
        tokens=token_limit(checkpoint, int(longest)),
        query_prefix=prompts.get("query", ""),
        document_prefix=next(
            (prompts[n] for n in ("document", "passage", "corpus") if n in prompts), ""
        ),
    )
