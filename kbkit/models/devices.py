"""Where a model runs, in what precision, and how its inputs get there."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from kbkit.errors import OptionError
from kbkit.models.hub import cause_of
from kbkit.models.sharing import own_cores


def placement(name: str | None, *, float32: bool = False) -> tuple[torch.device, torch.dtype]:
    """The named device or the best there is, and bfloat16 if it has that natively."""
    own_cores()
    try:
        device = torch.device(
            name or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        )
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise OptionError(
            f"the device {name} cannot be used ({cause_of(error)}). "
            "Leave out --device for the best there is"
        ) from error
    return device, torch.bfloat16 if _has_native_bfloat16(device) and not float32 else torch.float32


def _has_native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(device):
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    # From pinned memory the copy joins the card's queue. From any other it waits for it to empty.
    if device.type == "cuda":
        return torch.from_numpy(array).pin_memory().to(device, non_blocking=True)
    return torch.from_numpy(array).to(device)
