"""The model runner on a Ray cluster. Only texts and their outputs travel; the cache stays here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from kbkit.errors import ModelError
from kbkit.execution.cluster import model_workers
from kbkit.models.checkpoint import Checkpoint, adapter_config, locate, with_adapter
from kbkit.models.runner import Rows, Runner, RunOptions, Text, size_of
from kbkit.progress import Advance

_FEWEST_A_TASK = 16
_MOST_A_TASK = 2048
_PACKAGE = Path(__file__).absolute().parents[1]


@dataclass(frozen=True, slots=True)
class _Task:
    checkpoint: Checkpoint
    options: RunOptions
    texts: list[Text]


@lru_cache(maxsize=4)
def _runner(checkpoint: Checkpoint, options: RunOptions) -> Runner:
    """From the driver's own files where this node sees them, and otherwise from the hub."""
    if checkpoint.adapter:
        if not (adapter := _PACKAGE / checkpoint.adapter).exists():
            raise ModelError(f"a node does not have {adapter}. Put it on the shared file system")
        checkpoint = replace(checkpoint, adapter=adapter)
    if checkpoint.folder.exists():
        return Runner(checkpoint, options)
    if checkpoint.adapter:
        own = with_adapter(locate(adapter_config(checkpoint.adapter).base), checkpoint.adapter)
    else:
        own = locate(checkpoint.name)
    if own.revision != checkpoint.revision:
        raise ModelError(
            f"a node has {own.name} at {own.revision}, and this machine at {checkpoint.revision}. "
            "Put HF_HOME on the shared file system"
        )
    return Runner(own, options)


def _compute(task: _Task) -> list[Rows]:
    return list(_runner(task.checkpoint, task.options)._compute(task.texts, lambda steps: None))


class RemoteRunner(Runner):
    def __init__(self, checkpoint: Checkpoint, options: RunOptions, address: str) -> None:
        super().__init__(checkpoint, options)
        self.workers = model_workers(address, options.device)

    @cached_property
    def _portable(self) -> Checkpoint:
        adapter = self.checkpoint.adapter
        if adapter and adapter.is_relative_to(_PACKAGE):  # Each node has the bundled one itself.
            adapter = adapter.relative_to(_PACKAGE)
        return replace(self.checkpoint, folder=self.checkpoint.folder.absolute(), adapter=adapter)

    def _compute(self, pairs: list[Text], advance: Advance) -> Iterator[Rows]:
        # Dealt by length, so that a task's batches need little padding, and the longest first.
        order = np.argsort([-size_of(pair) for pair in pairs], kind="stable")
        count = min(2 * self.workers.size, len(pairs) // _FEWEST_A_TASK)
        shares = np.array_split(order, max(count, 1 + len(pairs) // _MOST_A_TASK))
        tasks = (_Task(self._portable, self._options, [pairs[n] for n in each]) for each in shares)
        for share, rounds in zip(shares, self.workers.run(_compute, tasks), strict=True):
            yield from ((share[places].tolist(), rows) for places, rows in rounds)
            advance(len(share))


def runner_for(checkpoint: Checkpoint, options: RunOptions, ray: str | None) -> Runner:
    return Runner(checkpoint, options) if ray is None else RemoteRunner(checkpoint, options, ray)
