"""A checkpoint's weights as a model: `lean` where that covers it, and otherwise transformers'.

No code of the checkpoint's own is run.
"""

from collections.abc import Iterator
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.models import lean
from kbkit.models.batches import Tokens
from kbkit.models.checkpoint import Checkpoint, blaming

_WEIGHTS = "model.safetensors"


class AnyEncoder(torch.nn.Module):
    """An encoder as transformers runs it: of any architecture, and with gradients."""

    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.model: Any = _from_pretrained("AutoModel", checkpoint, dtype=dtype)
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
        self.model, loading = _from_pretrained(
            "AutoModelForSequenceClassification",
            checkpoint,
            dtype=torch.float32,
            output_loading_info=True,
            **head,
        )
        if loading["missing_keys"] and not new_head:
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
) -> lean.Encoder | AnyEncoder:
    if (family := lean.family_of(checkpoint.config)) and _lean_weights(checkpoint):
        return family(checkpoint.config, load_file(checkpoint.folder / _WEIGHTS), device, dtype)
    return AnyEncoder(checkpoint, dtype).to(device).eval()


def load_classifier(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype
) -> lean.Encoder | AnyClassifier:
    if is_lean_classifier(checkpoint):
        encoder = load_encoder(checkpoint, device, dtype)
        assert isinstance(encoder, lean.Encoder)
        return encoder
    return AnyClassifier(checkpoint).to(device, dtype).eval()


def is_lean_classifier(checkpoint: Checkpoint) -> bool:
    """Whether `load_encoder` gives a model that has the checkpoint's logits too."""
    return {"classifier.weight", "pooler.dense.weight"} <= _lean_weights(checkpoint)


def _lean_weights(checkpoint: Checkpoint) -> set[str]:
    """The names of the weights, or none if `lean` cannot run them."""
    family, file = lean.family_of(checkpoint.config), checkpoint.folder / _WEIGHTS
    if not (family and file.exists()):
        return set()
    with blaming(checkpoint), safe_open(file, "pt") as stored:
        names = {name.removeprefix(family.prefix) for name in stored.offset_keys()}
    return names if "embeddings.LayerNorm.weight" in names else set()


def _from_pretrained(kind: str, checkpoint: Checkpoint, **settings: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    loader = getattr(transformers, kind)
    return loader.from_pretrained(checkpoint.folder, trust_remote_code=False, **settings)


def _inputs(checkpoint: Checkpoint, tokens: Tokens) -> dict[str, Tensor]:
    has_segments = checkpoint.config.get("type_vocab_size", 0) > 1
    segments = {"token_type_ids": tokens.types} if has_segments else {}
    return {"input_ids": tokens.ids, "attention_mask": tokens.mask.long(), **segments}
