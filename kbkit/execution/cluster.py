"""Tasks on a Ray cluster whose nodes see the same files at the same paths."""

import logging
import pickle
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from kbkit.errors import ClusterError, KbkitError
from kbkit.execution.collector import uncollected
from kbkit.execution.connection import CONNECT_SECONDS, connect, gist
from kbkit.release import __version__

_log = logging.getLogger(__name__)

_ATTEMPTS = 4
_PATIENCE_SECONDS = 30

_shared: WeakValueDictionary[tuple[str, bool], Cluster] = WeakValueDictionary()


class _Worker:
    """A process on some node. It lasts, so whatever a task loads is there for the next."""

    def release(self) -> str:
        return __version__

    def perform(self, work: bytes) -> tuple[Any, Exception | None]:
        try:
            with uncollected():
                function, task = pickle.loads(work)  # Opens the shards that the task names.
                return function(task), None
        except FileNotFoundError as error:
            return None, ClusterError(
                f"the node {socket.gethostname()} cannot see {error.filename}. Every node needs "
                "the knowledge base's folder on a shared file system, at the same path"
            )
        except (KbkitError, OSError) as error:
            return None, error


@dataclass(slots=True)
class _Job:
    work: bytes
    losses: int = 0
    outcome: tuple[Any, Exception | None] | None = None


class Cluster:
    """One worker to a CPU, or to a GPU, each started when there is a task for it.

    A worker gets a task only once it has answered, so no task waits for a node that is gone. The
    task of a worker that is lost goes to another, so a task must be safe to repeat.
    """

    def __init__(self, address: str, workers: int | None = None, resource: str = "CPU") -> None:
        self._ray = connect(address, _shared.clear)
        self._address, self._most, self._resource = address, workers, resource
        self._idle: list[Any] = []
        self._busy: dict[Any, tuple[Any, _Job | None]] = {}
        """By awaited reply, each worker with its job. One that is starting has none."""
        self._silent = 0
        """Workers lost since one last answered."""
        self._on_gpus: Cluster | None = None
        self._counted, self._largest = (0.0, 1), 1

    @property
    def size(self) -> int:
        """How many workers there can be. Nodes come and go, so it is asked again each second."""
        if time.monotonic() > self._counted[0]:
            there = max(1, int(self._ray.cluster_resources().get(self._resource, 0)))
            self._counted = time.monotonic() + 1, min(there, self._most or there)
            self._largest = max(self._largest, there)
        return self._counted[1]

    @property
    def _working(self) -> list[Any]:
        """The awaited replies to tasks."""
        return [reply for reply, (_, job) in self._busy.items() if job]

    def for_models(self) -> Cluster:
        if self._on_gpus is None and self._ray.cluster_resources().get("GPU"):
            self._on_gpus = Cluster(self._address, self._most, "GPU")
        return self._on_gpus or self

    def run[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        jobs = (_Job(pickle.dumps((function, task))) for task in tasks)
        window: deque[_Job] = deque()
        waiting: deque[_Job] = deque()
        active = time.monotonic()
        try:
            while True:
                drawn = next(jobs, None) if len(window) <= 2 * self.size else None
                if drawn:
                    window.append(drawn)
                    waiting.append(drawn)
                elif not window:
                    return
                self._hand_out(waiting)
                self._collect(waiting, 0 if drawn else 1)
                if not waiting or self._working:
                    active = time.monotonic()
                elif time.monotonic() - active > _PATIENCE_SECONDS:
                    _log.warning("Waiting for a free %s on the Ray cluster", self._resource)
                    active = float("inf")
                while window and (outcome := window[0].outcome):
                    window.popleft()
                    if outcome[1]:
                        raise outcome[1]
                    yield outcome[0]
        finally:
            if window:
                self.close()

    def _hand_out(self, waiting: deque[_Job]) -> None:
        while waiting and self._idle:
            worker, job = self._idle.pop(), waiting.popleft()
            self._busy[worker.perform.remote(job.work)] = worker, job
        starting = sum(job is None for _, job in self._busy.values())
        for _ in range(min(len(waiting) - starting, self.size - len(self._busy))):
            for other in list(_shared.values()):  # An earlier run's may hold every CPU.
                if other is not self and other._resource == self._resource and not other._working:
                    other.close()
            needs = {"num_cpus": 0, "num_gpus": 1} if self._resource == "GPU" else {"num_cpus": 1}
            worker = self._ray.remote(**needs)(_Worker).remote()
            self._busy[worker.release.remote()] = worker, None

    def _collect(self, waiting: deque[_Job], timeout: float) -> None:
        failures = self._ray.exceptions
        while replies := self._busy and self._ray.wait(list(self._busy), timeout=timeout)[0]:
            worker, job = self._busy.pop(replies[0])
            timeout = 0
            try:
                reply = self._ray.get(replies[0])
            except failures.RayTaskError as error:
                self._ray.kill(worker)
                raise self._explained(error) from error
            except failures.RayError as error:
                self._ray.kill(worker)
                self._lose(job, waiting, error)
                continue
            self._idle.append(worker)
            self._silent = 0
            if job:
                job.outcome = reply
            elif reply != __version__:
                raise ClusterError(f"a node has kbkit {reply}, and this machine {__version__}")

    def _lose(self, job: _Job | None, waiting: deque[_Job], error: Exception) -> None:
        if "ModuleNotFoundError" in str(error):
            raise self._explained(error) from error
        # Idle workers may have been on the same node, so each must answer afresh.
        self._busy |= {worker.release.remote(): (worker, None) for worker in self._idle}
        self._idle = []
        self._silent += 1
        if job:
            job.losses += 1
        if self._silent > _ATTEMPTS * self._largest or (job and job.losses == _ATTEMPTS):
            raise ClusterError(
                "Ray workers keep being lost, most often for lack of memory. Run the command "
                f"again to resume. Ray says: {gist(error)}"
            ) from error
        if job:
            _log.warning("A Ray worker was lost. Its task runs again on another")
            waiting.appendleft(job)

    def _explained(self, error: Exception) -> Exception:
        cause = str(error).strip().splitlines()[-1]
        if "ModuleNotFoundError" in str(error):
            return ClusterError(f"a node lacks kbkit or a library of its, so install it ({cause})")
        return ClusterError(f"a task failed on the Ray cluster: {cause}")

    def close(self) -> None:
        for worker in (*self._idle, *(worker for worker, _ in self._busy.values())):
            self._ray.kill(worker)
        working = self._working
        self._idle, self._busy = [], {}
        if working:  # So that none still writes when the caller gives up its lock.
            self._ray.wait(working, num_returns=len(working), timeout=CONNECT_SECONDS)
        if self._on_gpus:
            self._on_gpus.close()


def model_workers(address: str, device: str | None) -> Cluster:
    """The workers that all of a run's models share. They end when nothing refers to them."""
    connect(address, _shared.clear)
    key = address, device == "cpu"
    if (cluster := _shared.get(key)) is None:
        cluster = _shared[key] = Cluster(address) if key[1] else Cluster(address).for_models()
    return cluster
