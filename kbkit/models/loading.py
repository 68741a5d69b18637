"""A checkpoint's weights as a model: our own forward pass, or else transformers'.

No code of the checkpoint's own is run.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.models import adapters, transformer
from kbkit.models.batches import Tokens
from kbkit.models.checkpoint import Checkpoint, blaming

_WEIGHTS = "model.safetensors"
_NO_BAR = {"disable": True}
_transformers_settings = threading.Lock()


class AnyEncoder(torch.nn.Module):
    """An encoder as transformers runs it: of any architecture, and with gradients."""

    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.model, _ = _from_pretrained("AutoModel", checkpoint, dtype=dtype)
        self._checkpoint = checkpoint

    def states(self, tokens: Tokens, *, first_only: bool) -> Tensor:
        states: Tensor = self.model(**_inputs(self._checkpoint, tokens)).last_hidden_state
        return states[:, :1] if first_only else states

    def layer_states(self, tokens: Tokens) -> Iterator[Tensor]:
        result = self.model(**_inputs(self._checkpoint, tokens), output_hidden_states=True)
        yield from result.hidden_states[1:]


class AnyClassifier(torch.nn.Module):
    """As `AnyEncoder`, with its head. A new head has one output, and is made only if need be."""

    def __init__(self, checkpoint: Checkpoint, *, new_head: bool = False) -> None:
        super().__init__()
        head = {"num_labels": 1, "ignore_mismatched_sizes": True} if new_head else {}
        self.model, missing = _from_pretrained(
            "AutoModelForSequenceClassification",
            checkpoint,
            dtype=torch.float32,
            **head,
        )
        if missing and not new_head:
            raise ModelError(
                f"{checkpoint.name} has no trained classifier on top of its encoder. "
                "Name a cross-encoder or an NLI model, or tune this one with `kbkit train scorer`"
            )
        self._checkpoint = checkpoint

    def classify(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        result = self.model(**_inputs(self._checkpoint, tokens), output_hidden_states=True)
        layers = getattr(result, "hidden_states", None) or result.encoder_hidden_states
        return result.logits.float(), layers[-1][:, 0].float()


def load_encoder(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype
) -> transformer.Encoder | AnyEncoder:
    if (family := transformer.family_of(checkpoint.config)) and _native_weights(checkpoint):
        stored = load_file(checkpoint.folder / _WEIGHTS)
        weights = {name.removeprefix(family.prefix): tensor for name, tensor in stored.items()}
        _check_complete(checkpoint, family.needed(checkpoint.config) - weights.keys())
        return family(checkpoint.config, adapters.merged(checkpoint, weights), device, dtype)
    return AnyEncoder(checkpoint, dtype).to(device).eval()


def load_classifier(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype
) -> transformer.Encoder | AnyClassifier:
    if is_native_classifier(checkpoint):
        encoder = load_encoder(checkpoint, device, dtype)
        assert isinstance(encoder, transformer.Encoder)
        return encoder
    return AnyClassifier(checkpoint).to(device, dtype).eval()


def is_native_classifier(checkpoint: Checkpoint) -> bool:
    """Whether `load_encoder` gives a model that has the checkpoint's logits too."""
    return {"classifier.weight", "pooler.dense.weight"} <= _native_weights(checkpoint)


def _native_weights(checkpoint: Checkpoint) -> set[str]:
    """The names of the weights, or none if `transformer` cannot run them."""
    family, file = transformer.family_of(checkpoint.config), checkpoint.folder / _WEIGHTS
    if not (family and file.exists()):
        return set()
    with blaming(checkpoint), safe_open(file, "pt") as stored:
        names = {name.removeprefix(family.prefix) for name in stored.offset_keys()}
    return names if "embeddings.LayerNorm.weight" in names else set()


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' reports and progress bars, and with its settings put back after."""
    from transformers.utils import logging

    with _transformers_settings:
        level = (logger := logging.get_logger()).level
        logger.setLevel(ERROR)
        hook = logging.set_tqdm_hook(lambda bar, given, named: bar(*given, **named | _NO_BAR))
        try:
            yield
        finally:
            logger.setLevel(level)
            logging.set_tqdm_hook(hook)


def _from_pretrained(kind: str, checkpoint: Checkpoint, **settings: Any) -> tuple[Any, set[str]]:
    """The model, and the weights of its head that the checkpoint lacks."""
    if checkpoint.adapter:
        raise ModelError(f"{checkpoint.name} is an adapter, which this cannot use. Name a model")
    with quietly():
        import transformers

        model, loading = getattr(transformers, kind).from_pretrained(
            checkpoint.folder, trust_remote_code=False, output_loading_info=True, **settings
        )
    missing = set(loading["missing_keys"])
    inside = "" if model.base_model is model else f"{model.base_model_prefix}."
    # No vector comes from the pooler, and many encoders are saved without it.
    _check_complete(checkpoint, {n for n in missing if n.startswith(inside) and "pooler" not in n})
    return model, missing


def _check_complete(checkpoint: Checkpoint, missing: set[str]) -> None:
    if missing:
        raise ModelError(
            f"the model {checkpoint.name} lacks {len(missing)} of its weights, such as "
            f"{min(missing)}. Download or save it again"
        )


def _inputs(checkpoint: Checkpoint, tokens: Tokens) -> dict[str, Tensor]:
    has_segments = checkpoint.config.get("type_vocab_size", 0) > 1
    segments = {"token_type_ids": tokens.types} if has_segments else {}
    return {"input_ids": tokens.ids, "attention_mask": tokens.mask.long(), **segments}
