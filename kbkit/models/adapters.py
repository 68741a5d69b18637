"""Low-rank adapters (LoRA): for each linear layer, a change to its weights of `up @ down`."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.models.checkpoint import (
    ADAPTER_CONFIG,
    ADAPTER_WEIGHTS,
    AdapterConfig,
    Checkpoint,
    adapter_config,
    findable,
)
from kbkit.models.transformer import Encoder

type Factors = dict[str, tuple[Tensor, Tensor]]
"""Each layer's `down` and `up`."""

_HEAD = ("pooler.dense", "classifier")


def new_factors(model: Encoder, layers: int, rank: int, seed: int) -> Factors:
    """Factors that change nothing yet, for the top `layers` and the head."""
    # Not queries and keys: DeBERTa projects its positions with them, which is done only once.
    value = f"attention.self.{model.projections[2]}"
    parts = (value, "attention.output.dense", "intermediate.dense", "output.dense")
    random, factors = torch.Generator().manual_seed(seed), {}
    for name in (
        *(f"{layer}.{part}" for layer in model.layers[-layers:] for part in parts),
        *_HEAD,
    ):
        outputs, inputs = model.weights[f"{name}.weight"].shape
        down = torch.randn(rank, inputs, generator=random) * inputs**-0.5
        down, up = down.to(model.device), torch.zeros(outputs, rank, device=model.device)
        factors[name] = down.requires_grad_(), up.requires_grad_()
    return factors


def flattened(factors: Factors) -> dict[str, Tensor]:
    return {
        f"{name}.{side}": factor
        for name, pair in factors.items()
        for side, factor in zip(("down", "up"), pair, strict=True)
    }


def merged(checkpoint: Checkpoint, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The base model's `weights`, with the checkpoint's adapter added if it has one."""
    result = dict(weights)
    for name, (down, up) in _stored(checkpoint).items():
        weight = result.get(f"{name}.weight")
        if weight is None or weight.shape != (len(up), down.shape[1]):
            raise ModelError(f"the adapter {checkpoint.name} does not fit its base model at {name}")
        result[f"{name}.weight"] = torch.addmm(weight.float(), up.float(), down.float())
    return result


def save_adapter(start: Checkpoint, factors: Factors, folder: Path) -> None:
    """Write what was learnt on top of `start`. If that is an adapter, the new one includes it."""
    whole = _stored(start)
    for name, pair in factors.items():
        down, up = (factor.detach().to("cpu", torch.float16) for factor in pair)
        if name in whole:
            down, up = torch.cat([whole[name][0], down]), torch.cat([whole[name][1], up], 1)
        whole[name] = down, up
    if start.adapter:
        config = adapter_config(start.adapter)
        if (Path(start.name).expanduser() / "config.json").is_file():  # The user's own copy.
            config = msgspec.structs.replace(config, base=findable(start.name))
    else:
        config = AdapterConfig(findable(start.name), start.revision, start.fingerprint())
    (folder / ADAPTER_WEIGHTS).write_bytes(save(flattened(whole)))
    # Last, since it is what makes the folder an adapter.
    (folder / ADAPTER_CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")


def _stored(checkpoint: Checkpoint) -> Factors:
    tensors = load_file(checkpoint.adapter / ADAPTER_WEIGHTS) if checkpoint.adapter else {}
    names = dict.fromkeys(name.rpartition(".")[0] for name in tensors)
    return {name: (tensors[f"{name}.down"], tensors[f"{name}.up"]) for name in names}
