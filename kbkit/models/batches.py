"""Texts through a loaded model in rounds, each tokenised while the model runs the one before.

A round's batches are handed to threads that call the model. On a CPU there is one for each core.
On an accelerator one thread queues the kernels, and results stay there until the round is over.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import batched, chain, groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding
from torch import Tensor

from kbkit.models.devices import upload
from kbkit.models.sharing import own_cores, use_cores
from kbkit.progress import Advance

type Places = list[int]
"""Which of the caller's texts some rows belong to."""

# On a CPU, a batch whose activations stay in the core's own cache is the fastest. On an accelerator
# each kernel must outlast its launch, and DeBERTa's attention must still fit in a few gigabytes.
_CPU_BATCH_TOKENS = 512
_ACCELERATOR_BATCH_TOKENS = 16384
# Enough to sort into batches with little padding, and few enough to lose little to Ctrl-C.
_CHARACTERS_A_ROUND = 1 << 18
_MOST_CHARACTERS_READ = 4096
_KEPT_BYTES = 31 << 20
_LENGTH_STEP = 8


class Tokens(NamedTuple):
    """Padded to one length, and on the model's device."""

    ids: Tensor
    types: Tensor
    """Which text of a pair each token is from."""
    mask: Tensor
    """False for padding."""


def padded_length(tokens: int) -> int:
    """oneDNN compiles its kernels anew for each shape, so texts come in few lengths."""
    return -(-tokens // _LENGTH_STEP) * _LENGTH_STEP


def by_length(lengths: Sequence[int], budget: int) -> list[Places]:
    """Batches of about `budget` tokens, longest first, in which a text's padding is its own."""
    padded = list(map(padded_length, lengths))
    order = sorted(range(len(padded)), key=lambda at: -padded[at])
    return [
        list(batch)
        for length, alike in groupby(order, padded.__getitem__)
        for batch in batched(alike, max(1, budget // max(1, length)), strict=False)
    ]


def pad(texts: Sequence[Encoding], pad_id: int, device: torch.device) -> Tokens:
    lengths = np.array([len(text) for text in texts])
    mask = np.arange(padded_length(lengths.max())) < lengths[:, None]
    ids, types = np.full(mask.shape, pad_id, np.int64), np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(text.ids for text in texts), np.int64)
    types[mask] = np.fromiter(chain.from_iterable(text.type_ids for text in texts), np.int64)
    return Tokens(*(upload(part, device) for part in (ids, types, mask)))


class _Batch(NamedTuple):
    places: Places
    tokens: Tokens


type _Launch = Callable[[Callable[[_Batch], Tensor], list[_Batch]], Iterable[Tensor]]


@dataclass(frozen=True, slots=True)
class Network:
    forward: Callable[[Places, Tokens], Tensor]
    """A float32 row for each text. It must not read a value back from the device."""
    pad_id: int
    device: torch.device

    def run(
        self,
        characters: Sequence[int],
        tokenise: Callable[[Places], Sequence[Encoding]],
        advance: Advance = lambda steps: None,
    ) -> Iterator[tuple[Places, NDArray[np.float32]]]:
        """Each round's places and rows, for texts of these lengths."""
        if not (shares := _rounds(characters)):
            return
        rounds = (self._batches(places, tokenise(places)) for places in shares)
        batches = next(rounds)
        with _threads(self.device, len(batches) + len(shares) - 1) as launch:
            running = launch(self._infer, batches)
            for following in rounds:
                finished = _collect(batches, running, advance)
                batches, running = following, launch(self._infer, following)
                yield finished
            yield _collect(batches, running, advance)

    def _batches(self, places: Places, texts: Sequence[Encoding]) -> list[_Batch]:
        budget = _CPU_BATCH_TOKENS if self.device.type == "cpu" else _ACCELERATOR_BATCH_TOKENS
        return [
            _Batch(
                [places[at] for at in alike],
                pad([texts[at] for at in alike], self.pad_id, self.device),
            )
            for alike in by_length(list(map(len, texts)), budget)
        ]

    def _infer(self, batch: _Batch) -> Tensor:
        with torch.inference_mode():
            return self.forward(*batch)


def _rounds(characters: Sequence[int]) -> list[Places]:
    """Longest first, so that a round's texts are alike and a lack of memory shows at once."""
    sizes = np.minimum(characters, _MOST_CHARACTERS_READ)
    order = np.argsort(-sizes, kind="stable")
    ends = np.flatnonzero(np.diff(sizes[order].cumsum() // _CHARACTERS_A_ROUND)) + 1
    return [places.tolist() for places in np.split(order, ends) if len(places)]


def _collect(
    batches: Sequence[_Batch], running: Iterable[Tensor], advance: Advance
) -> tuple[Places, NDArray[np.float32]]:
    rows = []
    for of_batch in running:
        rows.append(of_batch)
        advance(len(of_batch))
    places = [place for batch in batches for place in batch.places]
    return places, torch.cat(rows).cpu().numpy()  # The one wait for the device.


@contextmanager
def _threads(device: torch.device, batches: int) -> Iterator[_Launch]:
    """A `map` that starts at once, for at least this many batches."""
    if batches == 1:
        yield map
        return
    # A batch to each core beats all cores on one batch: none waits for another at every step.
    cores = own_cores()
    # Once glibc has seen so large a block freed, it keeps smaller ones for the next batch. Faulting
    # the activations' pages in afresh at every layer took a quarter of the time of encoding.
    torch.empty(_KEPT_BYTES, dtype=torch.uint8)
    workers = min(cores, batches) if device.type == "cpu" else 1
    pool = ThreadPoolExecutor(workers, "model", use_cores, (cores // workers,))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
