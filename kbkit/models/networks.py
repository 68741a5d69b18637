"""What is read from a model: a classifier's outputs, or the mean vector of some tokens.

The latest few models stay loaded, so that a program can check one claim after another.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kbkit.models.batches import Network, Places, Tokens
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.devices import upload
from kbkit.models.loading import load_classifier, load_encoder
from kbkit.models.sharing import loaded_once

_load_encoder = loaded_once(2)(load_encoder)


@loaded_once(3)
def classifying(checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype) -> Network:
    """Each row is the logits, then the last layer's first token."""
    model = load_classifier(checkpoint, device, dtype)
    return Network(
        lambda _, tokens: torch.cat(model.classify(tokens), 1), checkpoint.pad_id, device
    )


def averaging(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype, spans: NDArray[np.int64]
) -> Network:
    """Each row is the last layer's mean over a span, which is looked up when its text is run."""
    encoder = _load_encoder(checkpoint, device, dtype)

    def forward(places: Places, tokens: Tokens) -> Tensor:
        starts, ends = spans[places].T[:, :, None]
        states = encoder.states(tokens, first_only=ends.max() == 1).float()
        positions = np.arange(states.shape[1])
        shares = ((starts <= positions) & (positions < ends)) / (ends - starts)
        return (upload(shares.astype(np.float32), device)[:, None] @ states)[:, 0]

    return Network(forward, checkpoint.pad_id, device)
