"""Joining a Ray cluster that is already running, or saying quickly why not."""

import logging
import os
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from kbkit.errors import ClusterError, OptionError

CONNECT_SECONDS = 10

_joined: dict[str, Any] = {}
"""The address to which kbkit itself has connected this process, if any."""


def connect(address: str, forget: Callable[[], None]) -> Any:
    """Ray, connected. A connection that the calling program made is used as it is.

    `forget` is called when an earlier connection ends, and its workers with it.
    """
    if "@" in address:  # Ray has no use for one, and messages would show it.
        raise OptionError("a Ray address takes no user or password. Set RAY_AUTH_TOKEN")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise ClusterError("--ray needs Ray: pip install 'kbkit-claims[ray]'") from None
    if ray.is_initialized() and (not _joined or address in _joined):
        return ray
    if address != "auto":
        _knock(address)
    ray.shutdown()
    _joined.clear()
    forget()
    # Whatever `log_to_driver` says, Ray would print a lost node's notice among our results.
    ray._private.worker._worker_logs_enabled = False
    try:
        _joined[address] = ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:  # Ray raises a dozen kinds, bare RuntimeErrors among them.
        raise ClusterError(
            f"cannot join the Ray cluster at {address}: {gist(error)}. Check that it runs, that "
            "this machine is one of its nodes, and that RAY_AUTH_MODE and the token match it"
        ) from error
    return ray


def _knock(address: str) -> None:
    """Ray would try a dead address for minutes, and start a cluster of its own for `local`."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise OptionError(f"a Ray address is HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except OSError as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error}") from error


def gist(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300].rstrip(".")
