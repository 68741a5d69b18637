"""The model runner on a Ray cluster. Only texts and their outputs travel; the cache stays here."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.execution.cluster import model_workers
from kbkit.models.checkpoint import Checkpoint, locate
from kbkit.models.runner import Runner, RunOptions, Text
from kbkit.progress import Advance

_FEWEST_A_TASK = 16


@dataclass(frozen=True, slots=True)
class _Task:
    checkpoint: Checkpoint
    options: RunOptions
    texts: list[Text]


@lru_cache(maxsize=4)
def _runner(checkpoint: Checkpoint, options: RunOptions) -> Runner:
    """From the driver's own files where this node sees them, and otherwise from the hub."""
    if checkpoint.folder.exists():
        return Runner(checkpoint, options)
    if (own := locate(checkpoint.name)).revision != checkpoint.revision:
        raise ModelError(
            f"a node has {own.name} at {own.revision}, and this machine at {checkpoint.revision}. "
            "Put HF_HOME on the shared file system"
        )
    return Runner(own, options)


def _compute(task: _Task) -> NDArray[np.void]:
    return _runner(task.checkpoint, task.options)._compute(task.texts, lambda steps: None)


class RemoteRunner(Runner):
    def __init__(self, checkpoint: Checkpoint, options: RunOptions, address: str) -> None:
        super().__init__(checkpoint, options)
        self.workers = model_workers(address, options.device)

    @cached_property
    def _portable(self) -> Checkpoint:
        return replace(self.checkpoint, folder=self.checkpoint.folder.absolute())

    def _compute(self, pairs: list[Text], advance: Advance) -> NDArray[np.void]:
        # Dealt by length, so that a task's batches need little padding, and the longest first.
        order = np.argsort([-sum(map(len, pair)) for pair in pairs], kind="stable")
        count = max(1, min(2 * self.workers.size, len(pairs) // _FEWEST_A_TASK))
        shares = np.array_split(order, count)
        tasks = (_Task(self._portable, self._options, [pairs[n] for n in each]) for each in shares)
        table = np.zeros(len(pairs), self._row)
        for share, rows in zip(shares, self.workers.run(_compute, tasks), strict=True):
            table[share] = rows
            advance(len(share))
        return table


def runner_for(checkpoint: Checkpoint, options: RunOptions, ray: str | None) -> Runner:
    return Runner(checkpoint, options) if ray is None else RemoteRunner(checkpoint, options, ray)
