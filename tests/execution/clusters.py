"""A real Ray cluster in a network namespace that has only loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

HEAD = "127.0.0.2"  # Ray would swap 127.0.0.1 for an outward address, and there is none.
ADDRESS = f"{HEAD}:6379"
_ISOLATE = ["unshare", "--map-root-user", "--net"]


def obstacle():
    """Why no cluster can be started here, if none can."""
    if not find_spec("ray"):
        return "Ray is not installed"
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        return f"a network namespace needs {', '.join(missing)}"
    if subprocess.run([*_ISOLATE, "true"], capture_output=True).returncode:
        return "this user may not make a network namespace"
    return None


def _kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class LoopbackCluster:
    def __init__(self, folder):
        self.folder, self.nodes, self._started = folder, [], []
        # Without this file the head asks cloud metadata addresses where it runs, and without the
        # report URL it tells Ray's makers that reporting is off.
        (folder / "ray_bootstrap_config.yaml").write_text("cluster_name: test\n")
        self.environment = os.environ | {
            "HOME": str(folder),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "HF_HUB_OFFLINE": "1",
            "OMP_NUM_THREADS": "1",
            "RAY_TMPDIR": str(folder),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "off:",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # No look-up of the route to the outside.
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        script = "ip link set lo up && ip -brief link && exec cat"
        self._holder = psutil.Popen(
            [*_ISOLATE, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._started.append(self._holder)
        assert self._holder.stdout.readline().startswith(b"lo ")

    def start(self, *command, environment=None, **options):
        """Start a command inside the namespace."""
        enter = ["nsenter", f"--target={self._holder.pid}", "--user", "--net"]
        process = psutil.Popen(
            [*enter, "--preserve-credentials", *map(str, command)],
            env=self.environment | (environment or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )
        self._started.append(process)
        return process

    def _node(self, *flags):
        log = self.folder / f"node-{len(self._started)}.log"
        with log.open("w") as file:
            node = self.start(
                sys.executable, "-u", "-m", "ray.scripts.scripts", "start", "--block",
                "--object-store-memory=100000000", *flags,
                environment={"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": str(int("--head" not in flags))},
                stdout=file, stderr=file,
            )  # fmt: skip
        return node, log

    def _await(self, node, log):
        deadline = time.monotonic() + 180
        while "Ray runtime started" not in log.read_text():
            assert node.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        return node

    def start_head(self):
        """The head runs no tasks."""
        flags = f"--node-ip-address={HEAD}", "--num-cpus=0", "--include-dashboard=false"
        self._await(*self._node("--head", "--disable-usage-stats", *flags))

    def add_node(self, *flags):
        number = len(self._started)
        ports = 20_000 + 100 * number
        own = f"--min-worker-port={ports}", f"--max-worker-port={ports + 99}"
        place = f"--address={ADDRESS}", f"--node-ip-address=127.0.1.{number}"
        self.nodes.append(self._await(*self._node(*place, *own, "--num-cpus=1", *flags)))

    def kill_a_working_node(self, driver):
        """Kill every process of a node while it is in the middle of one of the driver's tasks."""

        def is_working(process):
            return "_Worker.perform" in " ".join(process.cmdline())

        while driver.poll() is None:
            for node in self.nodes:
                with suppress(psutil.NoSuchProcess):
                    for worker in filter(is_working, node.children(recursive=True)):
                        worker.suspend()
                        if is_working(worker):
                            _kill(node)
                            self.nodes.remove(node)
                            return
                        worker.resume()
            time.sleep(0.05)
        raise AssertionError(f"the driver ended first: {driver.communicate()[1]}")

    def close(self):
        for process in reversed(self._started):
            if process.poll() is None:
                _kill(process)


@contextmanager
def running_cluster(nodes=2):
    # Not pytest's folder, which is too long for the paths of Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cluster = LoopbackCluster(Path(folder))
        try:
            cluster.start_head()
            for _ in range(nodes):
                cluster.add_node()
            yield cluster
        finally:
            cluster.close()
