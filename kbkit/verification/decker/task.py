"""Decker's part in the training loop: its batches, its loss, its rates and its calibration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from kbkit.models.epochs import Epoch, Schedule
from kbkit.models.trainer import Trainer
from kbkit.verification.decker.feed import Example
from kbkit.verification.decker.learner import Learner
from kbkit.verification.decker.options import DeckerOptions

_ENCODER_RATES = {"frozen": 0.0, "lora": 2e-4, "full": 9e-6}
_TEMPERATURES = torch.logspace(-0.3, 1, 53)


@dataclass(frozen=True, slots=True)
class Split:
    examples: Sequence[Example]
    answers: Tensor


@dataclass(frozen=True, slots=True)
class DeckerTask:
    learner: Learner
    decker: DeckerOptions
    train: Split
    dev: Split

    def fit(self, seed: int, state: Path | None = None) -> list[Epoch]:
        schedule = Schedule(self.decker.epochs, seed, self.decker.warm_up, self.decker.weight_decay)
        return Trainer(self.learner.trainable(), self._rate_of, schedule).fit(self, state)

    def batches(self) -> Sequence[Tensor]:
        self.learner.train()
        return torch.split(torch.randperm(len(self.train.examples)), self.decker.batch_size)

    def losses(self, batch: Tensor) -> Iterator[Tensor]:
        logits = self.learner([self.train.examples[place] for place in batch.tolist()])
        yield functional.cross_entropy(logits, self.train.answers[batch].to(logits.device))

    def evaluate(self) -> tuple[float, float]:
        logits, answers = self.logits(self.dev.examples), self.dev.answers
        accuracy = (logits.argmax(1) == answers).double().mean().item()
        return accuracy, functional.cross_entropy(logits, answers).item()

    def logits(self, examples: Sequence[Example]) -> Tensor:
        self.learner.eval()
        size = 4 * self.decker.batch_size
        with torch.no_grad():
            batches = (examples[at : at + size] for at in range(0, len(examples), size))
            return torch.cat([self.learner(batch).cpu() for batch in batches])

    def calibrate(self) -> None:
        """Fold into the last layer the temperature at which the dev claims are likeliest."""
        logits = self.logits(self.dev.examples)
        # Softened as in Platt scaling, or a few claims that are all right would mean certainty.
        doubt = logits.shape[1] / (len(logits) + logits.shape[1])
        losses = [
            functional.cross_entropy(logits / temperature, self.dev.answers, label_smoothing=doubt)
            for temperature in _TEMPERATURES
        ]
        with torch.no_grad():
            for weight in self.learner.model.output.parameters():
                weight.div_(_TEMPERATURES[torch.stack(losses).argmin()].item())

    def _rate_of(self, weight: str) -> float:
        if weight.startswith("texts."):
            return self.decker.encoder_learning_rate or _ENCODER_RATES[self.decker.tuning]
        if weight.startswith("model.pooling."):
            return self.decker.attention_learning_rate
        return self.decker.learning_rate
