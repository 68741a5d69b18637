"""A checkpoint loaded on the best device, and token batches run through it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Encoding
from torch import Tensor

from kbkit.errors import ModelError, OptionError
from kbkit.models import lean
from kbkit.models.checkpoint import Checkpoint

Result = TypeVar("Result")
Outputs = tuple[NDArray[np.float32], NDArray[np.float32]]
"""Logits and first-token vectors, a row for each text."""

# On a CPU, a batch whose activations stay in the core's own cache is the fastest.
_CPU_BATCH_TOKENS = 512
_ACCELERATOR_BATCH_TOKENS = 16384


def choose_device(name: str | None) -> torch.device:
    try:
        device = torch.device(
            name or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        )
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise OptionError(f"the device {name} cannot be used: {cause}") from error
    return device


def has_native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _quiet_transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return transformers


def load_bare_encoder(checkpoint: Checkpoint, dtype: torch.dtype) -> Any:
    """The checkpoint without any head. No code of its own is run."""
    kind = _quiet_transformers().AutoModel
    return kind.from_pretrained(checkpoint.folder, dtype=dtype, trust_remote_code=False)


def load_with_transformers(checkpoint: Checkpoint, *, new_head: bool = False) -> Any:
    """The checkpoint as a float32 sequence classifier. No code of its own is run."""
    head: dict[str, Any] = {"num_labels": 1, "ignore_mismatched_sizes": True} if new_head else {}
    model, loading = _quiet_transformers().AutoModelForSequenceClassification.from_pretrained(
        checkpoint.folder,
        dtype=torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
        **head,
    )
    if loading["missing_keys"] and not new_head:
        raise ModelError(f"{checkpoint.name} has no trained classifier on top of its encoder")
    return model


class Classifier(Protocol):
    def classify(self, ids: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]: ...


class _AnyClassifier:
    """Every architecture that `lean` does not cover."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype) -> None:
        self._model = load_with_transformers(checkpoint).to(device, dtype).eval()
        self._has_segments = checkpoint.has_segments

    def classify(self, ids: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        segments = {"token_type_ids": types} if self._has_segments else {}
        result = self._model(ids, attention_mask=mask.long(), output_hidden_states=True, **segments)
        layers = getattr(result, "hidden_states", None) or result.encoder_hidden_states
        return result.logits.float(), layers[-1][:, 0].float()


def pad(texts: Sequence[Encoding], pad_id: int) -> tuple[Tensor, Tensor, Tensor]:
    """Token ids, segment ids and the mask of real tokens."""
    lengths = np.array([len(text) for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids, types = np.full(mask.shape, pad_id, np.int64), np.zeros(mask.shape, np.int64)
    ids[mask] = [token for text in texts for token in text.ids]
    types[mask] = [segment for text in texts for segment in text.type_ids]
    return torch.from_numpy(ids), torch.from_numpy(types), torch.from_numpy(mask)


class Network:
    def __init__(self, checkpoint: Checkpoint, device: str | None, *, float32: bool) -> None:
        self._device = choose_device(device)
        self._pad_id: int = checkpoint.config.get("pad_token_id") or 0
        halved = not float32 and has_native_bfloat16(self._device)
        self._model = self._load(checkpoint, torch.bfloat16 if halved else torch.float32)

    def _load(self, checkpoint: Checkpoint, dtype: torch.dtype) -> Classifier:
        family, weights = lean.family_of(checkpoint.config), checkpoint.folder / "model.safetensors"
        if family and weights.exists():
            stored = load_file(weights)
            if {"classifier.weight", f"{family.prefix}embeddings.LayerNorm.weight"} <= set(stored):
                return family(checkpoint.config, stored, self._device, dtype)
        return _AnyClassifier(checkpoint, self._device, dtype)

    def run(self, texts: Sequence[Encoding]) -> Iterator[tuple[list[int], Outputs]]:
        """Each batch's places in `texts`, with its outputs."""

        def forward(batch: list[int]) -> tuple[list[int], Outputs]:
            inputs = pad([texts[place] for place in batch], self._pad_id)
            with torch.inference_mode():
                logits, vectors = self._model.classify(*(part.to(self._device) for part in inputs))
            return batch, (logits.cpu().numpy(), vectors.cpu().numpy())

        return run_batches(forward, texts, self._device)


def run_batches(
    forward: Callable[[list[int]], Result], texts: Sequence[Encoding], device: torch.device
) -> Iterator[Result]:
    """Batch the texts by length, and call `forward` with each batch's places in `texts`."""
    on_cpu = device.type == "cpu"
    batches = _batches(texts, _CPU_BATCH_TOKENS if on_cpu else _ACCELERATOR_BATCH_TOKENS)
    cores = torch.get_num_threads()
    if not on_cpu or cores == 1 or len(batches) <= 1:
        yield from map(forward, batches)
        return
    # A batch to each core beats all cores on one batch: none waits for another at every step.
    workers = min(cores, len(batches))
    pool = ThreadPoolExecutor(workers, "model", _use_threads, (cores // workers,))
    try:
        yield from pool.map(forward, batches)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


@lru_cache(maxsize=3)
def load_network(checkpoint: Checkpoint, device: str | None, *, float32: bool) -> Network:
    """The latest few stay loaded, so that a program can check one claim after another."""
    return Network(checkpoint, device, float32=float32)


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # A thread's first call takes on the shared count: get that over with.
    torch.set_num_threads(count)


def _batches(texts: Sequence[Encoding], budget: int) -> list[list[int]]:
    batches: list[list[int]] = []
    for place in sorted(range(len(texts)), key=lambda place: -len(texts[place])):
        if batches and (len(batches[-1]) + 1) * len(texts[batches[-1][0]]) <= budget:
            batches[-1].append(place)
        else:
            batches.append([place])
    return batches
