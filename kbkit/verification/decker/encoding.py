"""Claims and facts to the vectors that their nodes start from, with a frozen encoder."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.models import transformer
from kbkit.models.batches import Network, Places, Tokens
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.devices import placement
from kbkit.models.loading import is_native_classifier, load_encoder
from kbkit.models.runner import Runner, RunOptions
from kbkit.models.sharing import loaded_once
from kbkit.verification.decker.options import DeckerOptions


@dataclass(frozen=True, slots=True)
class Readout:
    """Which of an encoder's states make up a text's vector. Layers count from 1."""

    layers: tuple[int, ...]
    token_means: bool
    width: int

    @classmethod
    def of(cls, checkpoint: Checkpoint, options: DeckerOptions) -> Readout:
        depth = checkpoint.config.get("num_hidden_layers") or checkpoint.config.get("n_layers")
        if not (depth and checkpoint.is_encoder):
            raise ModelError(f"{checkpoint.name} is not a text encoder, such as BERT or DeBERTa")
        layers = tuple(sorted({max(1, round(share * depth)) for share in options.depths}))
        parts = len(layers) * (1 + options.token_means)
        return cls(layers, options.token_means, parts * checkpoint.width)

    def __call__(self, layers: Iterable[Tensor], tokens: Tokens) -> Tensor:
        # In a pair, the claim comes second, and its tokens are where the comparison shows.
        last_text = tokens.mask & (tokens.types == tokens.types.amax(1, keepdim=True))
        shares = (last_text / last_text.sum(1, keepdim=True))[:, None]
        parts = []
        for number, states in enumerate(layers, 1):
            if number in self.layers:
                parts.append(states[:, 0].float())
                if self.token_means:
                    parts.append((shares @ states.float())[:, 0])
        return torch.cat(parts, 1)


@loaded_once(1)
def _probing(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype, readout: Readout
) -> Network:
    encoder, has_head = load_encoder(checkpoint, device, dtype), is_native_classifier(checkpoint)

    def forward(places: Places, tokens: Tokens) -> Tensor:
        layers = list(encoder.layer_states(tokens))
        vectors = readout(layers, tokens)
        if has_head and isinstance(encoder, transformer.Encoder):
            return torch.cat([encoder.logits(layers[-1][:, 0].float()), vectors], 1)
        return torch.cat([vectors.new_zeros(len(places), len(checkpoint.labels)), vectors], 1)

    return Network(forward, checkpoint.pad_id, device)


class TextEncoder(Runner):
    """The runner, with its batching and its cache, keeping a `Readout` as each text's vector.

    Its logits are the checkpoint's own if that `is_native_classifier`, and otherwise zero.
    """

    def __init__(self, checkpoint: Checkpoint, readout: Readout, options: RunOptions) -> None:
        super().__init__(checkpoint, options, readout.width)
        self._readout = readout
        self._settings += (readout.layers, readout.token_means)

    def _network(self) -> Network:
        device, dtype = placement(self._options.device, float32=self._options.float32)
        return _probing(self.checkpoint, device, dtype, self._readout)
