"""The training loop: warm-up and decay, the best epoch kept, and a stop that loses one at most."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from kbkit.errors import ModelError
from kbkit.files.atomic import replacing
from kbkit.progress import stage
from kbkit.verification.decker.feed import Example
from kbkit.verification.decker.learner import Learner
from kbkit.verification.decker.options import DeckerOptions
from kbkit.verification.decker.results import Epoch

log = logging.getLogger(__name__)

_ENCODER_RATES = {"frozen": 0.0, "lora": 2e-4, "full": 9e-6}
_TEMPERATURES = torch.logspace(-0.3, 1, 53)


@dataclass(frozen=True, slots=True)
class Exercises:
    examples: Sequence[Example]
    answers: Tensor


class School:
    """Each epoch draws on a seed of its own, so a resumed run ends as an unbroken one does."""

    def __init__(self, learner: Learner, decker: DeckerOptions, seed: int) -> None:
        self.learner, self._decker, self._seed = learner, decker, seed
        self.epochs: list[Epoch] = []
        self._weights = learner.learning()
        self._best: dict[str, Tensor] = {}
        encoder_rate = decker.encoder_learning_rate or _ENCODER_RATES[decker.tuning]
        by_rate: dict[float, list[Tensor]] = {}
        for name, weight in self._weights.items():
            if name.startswith("texts."):
                rate = encoder_rate
            elif name.startswith("model.pooling."):
                rate = decker.attention_learning_rate
            else:
                rate = decker.learning_rate
            by_rate.setdefault(rate, []).append(weight)
        groups = [{"params": weights, "peak": rate} for rate, weights in by_rate.items()]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=decker.weight_decay, fused=True)

    @property
    def best(self) -> Epoch:
        return max(self.epochs, key=lambda epoch: (epoch.dev_accuracy, -epoch.dev_loss))

    def teach(self, taught: Exercises, dev: Exercises, progress: Path | None = None) -> None:
        """Run the epochs that are left, and leave the learner as it was after the best."""
        if progress and progress.exists():
            self._resume(progress)
            log.info("Resuming after epoch %d.", len(self.epochs))
        for number in range(len(self.epochs) + 1, self._decker.epochs + 1):
            loss = self._run_epoch(number, taught)
            logits = self.logits(dev.examples)
            accuracy = (logits.argmax(1) == dev.answers).double().mean().item()
            dev_loss = functional.cross_entropy(logits, dev.answers).item()
            if not math.isfinite(loss + dev_loss):
                raise ModelError("training has diverged. Try a lower learning rate")
            self.epochs.append(Epoch(number, loss, accuracy, dev_loss))
            if self.best.number == number:
                self._best = {name: w.detach().cpu().clone() for name, w in self._weights.items()}
            if progress:
                self._note(progress)
                log.info("Epoch %d: loss %.3f, dev accuracy %.1f%%", number, loss, 100 * accuracy)
        self.learner.load_state_dict(self._best, strict=False)

    def _run_epoch(self, number: int, taught: Exercises) -> float:
        torch.manual_seed(int(np.random.default_rng([self._seed, number]).integers(1 << 62)))
        batches = torch.split(torch.randperm(len(taught.examples)), self._decker.batch_size)
        steps, total = self._decker.epochs * len(batches), 0.0
        warm = int(self._decker.warm_up * steps)
        self.learner.train()
        with stage(f"Epoch {number}", len(batches)) as advance:
            for step, batch in enumerate(batches, (number - 1) * len(batches)):
                share = min((step + 1) / (warm + 1), (steps - step) / (steps - warm))
                for group in self._optimiser.param_groups:
                    group["lr"] = share * group["peak"]
                logits = self.learner([taught.examples[place] for place in batch.tolist()])
                loss = functional.cross_entropy(logits, taught.answers[batch].to(logits.device))
                self._optimiser.zero_grad()
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
                self._optimiser.step()
                total += loss.item() * len(batch)
                advance(1)
        return total / len(taught.examples)

    def logits(self, examples: Sequence[Example]) -> Tensor:
        self.learner.eval()
        size = 4 * self._decker.batch_size
        with torch.no_grad():
            batches = (examples[at : at + size] for at in range(0, len(examples), size))
            return torch.cat([self.learner(batch).cpu() for batch in batches])

    def calibrate(self, dev: Exercises) -> None:
        """Fold into the last layer the temperature at which the dev claims are likeliest."""
        logits = self.logits(dev.examples)
        # Softened as in Platt scaling, or a few claims that are all right would mean certainty.
        doubt = logits.shape[1] / (len(logits) + logits.shape[1])
        losses = [
            functional.cross_entropy(logits / temperature, dev.answers, label_smoothing=doubt)
            for temperature in _TEMPERATURES
        ]
        with torch.no_grad():
            for weight in self.learner.model.output.parameters():
                weight.div_(_TEMPERATURES[torch.stack(losses).argmin()].item())

    def _note(self, progress: Path) -> None:
        tensors = {f"now/{name}": weight.detach() for name, weight in self._weights.items()}
        tensors |= {f"best/{name}": weight for name, weight in self._best.items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": moment for name, moment in moments.items()}
        with replacing(progress) as scratch:
            save_file(tensors, scratch, {"epochs": msgspec.json.encode(self.epochs).decode()})

    def _resume(self, progress: Path) -> None:
        with safe_open(progress, "pt") as file:
            self.epochs = msgspec.json.decode(file.metadata()["epochs"], type=list[Epoch])
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(progress).items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor.clone()
        self.learner.load_state_dict(parts.pop("now"), strict=False)
        self._best = parts.pop("best")
        moments = {int(index): of_weight for index, of_weight in parts.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
