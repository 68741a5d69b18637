"""The one training loop: AdamW, warm-up and decay, the best epoch kept, and a way to resume."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

import msgspec
import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from kbkit.errors import ModelError
from kbkit.files.atomic import replacing
from kbkit.models.epochs import Epoch, Schedule
from kbkit.progress import stage

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_SAVES = 120


class Task[Batch](Protocol):
    """A model with its examples."""

    def batches(self) -> Sequence[Batch]:
        """One epoch's, always as many, shuffled by torch's own generator."""

    def losses(self, batch: Batch) -> Iterable[Tensor]:
        """Parts that sum to the batch's mean loss. Each is freed before the next is asked for."""

    def evaluate(self) -> tuple[float, float]:
        """The accuracy and the loss on the examples that are held out."""


class _Position(msgspec.Struct):
    """The epochs that are over, and how far the next has come."""

    epochs: list[Epoch] = []
    step: int = 0
    loss: float = 0.0


class Trainer:
    """Each epoch draws on a seed of its own, so a resumed run ends as an unbroken one does."""

    def __init__(
        self, weights: Mapping[str, Tensor], rate_of: Callable[[str], float], schedule: Schedule
    ) -> None:
        self._weights, self._schedule = weights, schedule
        self._at = _Position()
        self._best: dict[str, Tensor] = {}
        self._random: Tensor | None = None
        by_rate: dict[float, list[Tensor]] = {}
        for name, weight in weights.items():
            by_rate.setdefault(rate_of(name), []).append(weight)
        groups = [{"params": alike, "peak": rate} for rate, alike in by_rate.items()]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)

    def fit[Batch](self, task: Task[Batch], state: Path | None = None) -> list[Epoch]:
        """Run what the file `state` has left to do, and end with the best epoch's weights."""
        if state and state.exists():
            self._resume(state)
        for number in range(len(self._at.epochs) + 1, self._schedule.epochs + 1):
            loss = self._run_epoch(number, task, state)
            with torch.no_grad():
                epoch = Epoch(number, loss, *task.evaluate())
            _check_finite(epoch.dev_loss)
            self._at = _Position([*self._at.epochs, epoch])
            if best_of(self._at.epochs) is epoch:
                self._best = {name: w.detach().cpu().clone() for name, w in self._weights.items()}
            if state:
                self._save(state)
                accuracy = 100 * epoch.dev_accuracy
                log.info("Epoch %d: loss %.3f, dev accuracy %.1f%%", number, loss, accuracy)
        self._load(self._best)
        return self._at.epochs

    def _run_epoch[Batch](self, number: int, task: Task[Batch], state: Path | None) -> float:
        seed = np.random.default_rng([self._schedule.seed, number]).integers(1 << 62)
        torch.manual_seed(int(seed))
        batches, at, saved = task.batches(), self._at, time.monotonic()
        if at.step and self._random is not None:
            torch.set_rng_state(self._random)
        steps = self._schedule.epochs * len(batches)
        warm = int(self._schedule.warm_up * steps)
        with stage(f"Epoch {number}", len(batches)) as advance:
            advance(at.step)
            for batch in batches[at.step :]:
                step = (number - 1) * len(batches) + at.step
                share = min((step + 1) / (warm + 1), (steps - step) / (steps - warm))
                at.loss += self._step(task.losses(batch), share)
                at.step += 1
                _check_finite(at.loss)
                if state and time.monotonic() - saved >= _SECONDS_BETWEEN_SAVES:
                    self._save(state)
                    saved = time.monotonic()
                advance(1)
        return at.loss / len(batches)

    def _step(self, losses: Iterable[Tensor], share_of_peak: float) -> float:
        self._optimiser.zero_grad()
        total = 0.0
        for loss in losses:
            torch.autograd.backward(loss)
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        for group in self._optimiser.param_groups:
            group["lr"] = share_of_peak * group["peak"]
        self._optimiser.step()
        return total

    def _load(self, values: Mapping[str, Tensor]) -> None:
        with torch.no_grad():
            for name, value in values.items():
                self._weights[name].copy_(value)

    def _save(self, state: Path) -> None:
        tensors = {f"now/{name}": weight.detach() for name, weight in self._weights.items()}
        tensors |= {f"best/{name}": weight for name, weight in self._best.items()}
        tensors["random/cpu"] = torch.get_rng_state()
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": moment for name, moment in moments.items()}
        with replacing(state) as scratch:
            save_file(tensors, scratch, {"position": msgspec.json.encode(self._at).decode()})

    def _resume(self, state: Path) -> None:
        with safe_open(state, "pt") as file:
            self._at = msgspec.json.decode(file.metadata()["position"], type=_Position)
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(state).items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor.clone()
        self._load(parts.pop("now"))
        self._best, self._random = parts.pop("best", {}), parts.pop("random")["cpu"]
        moments = {int(index): of_weight for index, of_weight in parts.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        further = f" and {self._at.step} more steps" * bool(self._at.step)
        log.info("Resuming after epoch %d%s.", len(self._at.epochs), further)


def best_of(epochs: Sequence[Epoch]) -> Epoch:
    return max(epochs, key=lambda epoch: (epoch.dev_accuracy, -epoch.dev_loss))


def _check_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise ModelError("training has diverged. Try a lower learning rate")
