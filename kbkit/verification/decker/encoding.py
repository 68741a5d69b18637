"""Claims and facts to the vectors that their nodes start from, with a frozen encoder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.models import lean
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.network import Network, load_bare_encoder
from kbkit.models.runner import Runner, RunOptions
from kbkit.verification.decker.options import DeckerOptions


@dataclass(frozen=True, slots=True)
class Readout:
    """Which of an encoder's states make up a text's vector. Layers count from 1."""

    layers: tuple[int, ...]
    token_means: bool
    width: int

    @classmethod
    def of(cls, checkpoint: Checkpoint, options: DeckerOptions) -> "Readout":
        config = checkpoint.config
        depth = config.get("num_hidden_layers") or config.get("n_layers")
        width = config.get("hidden_size") or config.get("dim")
        if not (depth and width) or config.get("is_encoder_decoder"):
            raise ModelError(f"{checkpoint.name} is not a text encoder, such as BERT or DeBERTa")
        layers = tuple(sorted({max(1, round(share * depth)) for share in options.depths}))
        return cls(layers, options.token_means, len(layers) * (1 + options.token_means) * width)

    def __call__(self, layers: Iterable[Tensor], types: Tensor, mask: Tensor) -> Tensor:
        # In a pair, the claim comes second, and its tokens are where the comparison shows.
        last_text = mask & (types == types.amax(1, keepdim=True))
        shares = (last_text / last_text.sum(1, keepdim=True))[:, None]
        parts = []
        for number, states in enumerate(layers, 1):
            if number in self.layers:
                parts.append(states[:, 0].float())
                if self.token_means:
                    parts.append((shares @ states.float())[:, 0])
        return torch.cat(parts, 1)


class AnyEncoder(torch.nn.Module):
    """An encoder as transformers runs it: of any architecture, and with gradients."""

    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.model: Any = load_bare_encoder(checkpoint, dtype)
        self._has_segments = checkpoint.has_segments

    def layer_states(self, ids: Tensor, types: Tensor, mask: Tensor) -> Iterator[Tensor]:
        segments = {"token_type_ids": types} if self._has_segments else {}
        result = self.model(ids, attention_mask=mask.long(), output_hidden_states=True, **segments)
        yield from result.hidden_states[1:]


def _is_lean(checkpoint: Checkpoint) -> bool:
    return bool(lean.family_of(checkpoint.config) and any(checkpoint.folder.glob("model.safe*s")))


def keeps_its_head(checkpoint: Checkpoint) -> bool:
    """Whether a `TextEncoder` gives the checkpoint's own logits too. Otherwise they are zero."""
    kinds = checkpoint.config.get("architectures") or [""]
    return _is_lean(checkpoint) and kinds[0].endswith("ForSequenceClassification")


class _Probe(Network):
    def __init__(self, checkpoint: Checkpoint, readout: Readout, options: RunOptions) -> None:
        self._readout, self._has_head = readout, keeps_its_head(checkpoint)
        self._labels = len(checkpoint.labels)
        super().__init__(checkpoint, options.device, float32=options.float32)

    def _load(self, checkpoint: Checkpoint, dtype: torch.dtype) -> "_Probe":
        self._encoder: lean.Bert | lean.Deberta | AnyEncoder
        if (family := lean.family_of(checkpoint.config)) and _is_lean(checkpoint):
            stored = load_file(checkpoint.folder / "model.safetensors")
            if any(name.endswith("embeddings.LayerNorm.weight") for name in stored):
                self._encoder = family(checkpoint.config, stored, self._device, dtype)
                return self
        self._encoder = AnyEncoder(checkpoint, dtype).to(self._device).eval()
        return self

    def classify(self, ids: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        layers: Sequence[Tensor] = list(self._encoder.layer_states(ids, types, mask))
        vectors = self._readout(layers, types, mask)
        if self._has_head and not isinstance(self._encoder, AnyEncoder):
            return self._encoder.logits(layers[-1][:, 0].float()), vectors
        return vectors.new_zeros(len(ids), self._labels), vectors


_load_probe = lru_cache(maxsize=1)(_Probe)


class TextEncoder(Runner):
    """The runner, with its batching and its cache, keeping a `Readout` as each text's vector."""

    def __init__(self, checkpoint: Checkpoint, readout: Readout, options: RunOptions) -> None:
        super().__init__(checkpoint, options, readout.width)
        self._readout = readout
        self._settings += (readout.layers, readout.token_means)

    @cached_property
    def _network(self) -> Network:
        return _load_probe(self.checkpoint, self._readout, self._options)
