"""Fine-tuning a checkpoint as a classifier of text pairs, with one calibrated output."""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kbkit.models.batches import pad
from kbkit.models.checkpoint import Checkpoint, blaming
from kbkit.models.devices import placement
from kbkit.models.epochs import Schedule
from kbkit.models.loading import AnyClassifier, quietly
from kbkit.models.runner import Pair, RunOptions, size_of
from kbkit.models.tokenizer import load_tokenizer, token_limit
from kbkit.models.trainer import Trainer

type Example = tuple[Pair, bool]

_BATCH = 16


class Tuner:
    """The scorer's task for the trainer."""

    def __init__(
        self,
        base: Checkpoint,
        train: Sequence[Example],
        held_out: Sequence[Example],
        run: RunOptions,
        seed: int,
    ) -> None:
        torch.manual_seed(seed)
        self._base, self._train, self._held_out, self._seed = base, train, held_out, seed
        self._device, _ = placement(run.device)
        with blaming(base):
            self._model = AnyClassifier(base, new_head=True).to(self._device)
            self._tokenizer = load_tokenizer(base, token_limit(base, run.max_tokens))

    def fit(self, epochs: int, learning_rate: float) -> None:
        weights = dict(self._model.named_parameters())
        Trainer(weights, lambda _: learning_rate, Schedule(epochs, self._seed)).fit(self)

    def batches(self) -> list[list[Example]]:
        """Of roughly even length, which halves the padding, in a random order."""
        self._model.train()
        lengths = torch.tensor([size_of(pair) for pair, _ in self._train])
        alike = torch.split((lengths * (0.8 + 0.4 * torch.rand(len(lengths)))).argsort(), _BATCH)
        order = torch.randperm(len(alike)).tolist()
        return [[self._train[place] for place in alike[at].tolist()] for at in order]

    def losses(self, batch: Sequence[Example]) -> Iterator[Tensor]:
        yield _loss(self._forward(batch), batch)

    def evaluate(self) -> tuple[float, float]:
        # Most sentences are no evidence, so accuracy says little, and the loss chooses the epoch.
        return 0.0, _loss(torch.from_numpy(self.logits()), self._held_out).item()

    def logits(self) -> NDArray[np.float64]:
        """Of the held-out examples."""
        self._model.eval()
        with torch.inference_mode():
            batches = batched(self._held_out, _BATCH, strict=False)
            return torch.cat([self._forward(batch) for batch in batches]).cpu().double().numpy()

    def rescale(self, slope: float, shift: float) -> None:
        """Fold a calibration into the last layer, so that any library reads the model alike."""
        *_, last = (part for part in self._model.modules() if isinstance(part, torch.nn.Linear))
        with torch.no_grad():
            last.weight.mul_(slope)
            last.bias.mul_(slope).add_(shift)

    def save(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        with quietly():
            self._model.model.save_pretrained(folder)
        tokenizer = AutoTokenizer.from_pretrained(self._base.folder, trust_remote_code=False)
        tokenizer.save_pretrained(folder)

    def _forward(self, batch: Sequence[Example]) -> Tensor:
        texts = self._tokenizer.encode_batch([pair for pair, _ in batch])
        logits, _ = self._model.classify(pad(texts, self._base.pad_id, self._device))
        return logits[:, 0]


def _loss(logits: Tensor, examples: Sequence[Example]) -> Tensor:
    targets = logits.new_tensor([gold for _, gold in examples])
    return torch.binary_cross_entropy_with_logits(logits, targets).mean()
