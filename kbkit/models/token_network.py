"""A checkpoint without its head, run for the vectors of its tokens."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Encoding
from torch import Tensor

from kbkit.models import lean
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.network import (
    choose_device,
    has_native_bfloat16,
    load_bare_encoder,
    pad,
    run_batches,
)

States = Callable[[Tensor, Tensor, Tensor], Tensor]


def _load(checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype) -> States:
    family, weights = lean.family_of(checkpoint.config), checkpoint.folder / "model.safetensors"
    if family and weights.exists():
        stored = load_file(weights)
        if any(name.endswith("embeddings.LayerNorm.weight") for name in stored):
            return partial(
                family(checkpoint.config, stored, device, dtype).states, first_only=False
            )
    model = load_bare_encoder(checkpoint, dtype).to(device)
    return lambda ids, types, mask: model(ids, attention_mask=mask.long()).last_hidden_state


class TokenNetwork:
    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        self._device = choose_device(device)
        self._pad_id: int = checkpoint.config.get("pad_token_id") or 0
        dtype = torch.bfloat16 if has_native_bfloat16(self._device) else torch.float32
        self._states = _load(checkpoint, self._device, dtype)

    def means(
        self, texts: Sequence[Encoding], spans: NDArray[np.int64]
    ) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
        """Each batch's places in `texts`, with the mean vector over each text's span of tokens."""

        def forward(batch: list[int]) -> tuple[list[int], NDArray[np.float32]]:
            inputs = pad([texts[place] for place in batch], self._pad_id)
            (starts, ends), places = spans[batch].T[:, :, None], np.arange(inputs[0].shape[1])
            shares = ((starts <= places) & (places < ends)) / (ends - starts)
            with torch.inference_mode():
                states = self._states(*(part.to(self._device) for part in inputs)).float()
                means = torch.from_numpy(shares).float().to(self._device)[:, None] @ states
            return batch, means[:, 0].cpu().numpy()

        return run_batches(forward, texts, self._device)


@lru_cache(maxsize=2)
def load_token_network(checkpoint: Checkpoint, device: str | None) -> TokenNetwork:
    return TokenNetwork(checkpoint, device)
