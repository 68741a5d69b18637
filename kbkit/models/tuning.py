"""Fine-tuning a checkpoint as a classifier of text pairs, with one calibrated output."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kbkit.models.batches import pad
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.devices import placement
from kbkit.models.loading import AnyClassifier
from kbkit.models.runner import Pair, size_of
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.progress import stage

type Example = tuple[Pair, bool]

_BATCH = 16
_WARM_UP = 0.1


class Tuner:
    def __init__(self, base: Checkpoint, max_tokens: int, device: str | None, seed: int) -> None:
        torch.manual_seed(seed)
        self._base, self._random = base, np.random.default_rng(seed)
        self._device, _ = placement(device)
        self._model = AnyClassifier(base, new_head=True).to(self._device)
        self._tokenizer = load_tokenizer(base, token_limit(base, max_tokens))

    def train(self, examples: Sequence[Example], epochs: int, learning_rate: float) -> None:
        total = epochs * math.ceil(len(examples) / _BATCH)
        optimiser = torch.optim.AdamW(self._model.parameters(), learning_rate)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (_WARM_UP * total + 1), 1 - step / (total + 1))
        )
        self._model.train()
        with stage("Training", total) as advance:
            for _ in range(epochs):
                for batch in self._shuffled_batches(examples):
                    targets = torch.tensor([float(gold) for _, gold in batch], device=self._device)
                    loss = torch.binary_cross_entropy_with_logits(self._forward(batch), targets)
                    loss.mean().backward()  # type: ignore[no-untyped-call]
                    torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
                    optimiser.step()
                    optimiser.zero_grad()
                    rates.step()
                    advance(1)

    def logits(self, examples: Sequence[Example]) -> NDArray[np.float64]:
        self._model.eval()
        with torch.inference_mode():
            batches = (examples[at : at + _BATCH] for at in range(0, len(examples), _BATCH))
            return torch.cat([self._forward(batch) for batch in batches]).cpu().double().numpy()

    def rescale(self, slope: float, shift: float) -> None:
        """Fold a calibration into the last layer, so that any library reads the model alike."""
        *_, last = (part for part in self._model.modules() if isinstance(part, torch.nn.Linear))
        with torch.no_grad():
            last.weight.mul_(slope)
            last.bias.mul_(slope).add_(shift)

    def save(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        self._model.model.save_pretrained(folder)
        tokenizer = AutoTokenizer.from_pretrained(self._base.folder, trust_remote_code=False)
        tokenizer.save_pretrained(folder)

    def _shuffled_batches(self, examples: Sequence[Example]) -> list[list[Example]]:
        """Batches of roughly even length, which halves the padding, in a random order."""
        lengths = np.array([size_of(pair) for pair, _ in examples])
        order = np.argsort(lengths * self._random.uniform(0.8, 1.2, len(examples)))
        starts = self._random.permutation(np.arange(0, len(order), _BATCH))
        return [[examples[place] for place in order[at : at + _BATCH]] for at in starts]

    def _forward(self, batch: Sequence[Example]) -> Tensor:
        texts = self._tokenizer.encode_batch([pair for pair, _ in batch])
        logits, _ = self._model.classify(pad(texts, self._base.pad_id, self._device))
        return logits[:, 0]
