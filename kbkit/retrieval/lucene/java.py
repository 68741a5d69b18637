"""The process that holds the JVM.

A JVM prints to stdout, takes over signals that Ray and Python also handle, and exits its host when
it cannot start. In a process of its own it can do none of that to the caller.
"""

import atexit
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kbkit.errors import KbkitError, StoreError
from kbkit.execution.pool import spawn

_JAVA_VERSION = 21
_GET_JAVA = (
    f"Install a JDK of version {_JAVA_VERSION} or later, such as conda-forge's "
    f"openjdk={_JAVA_VERSION}, and set JAVA_HOME to its folder"
)

_process: Any = None
_starting = threading.Lock()


def _homes() -> Iterator[Path]:
    """Where Java may be. A conda environment keeps it behind a link in `bin`."""
    given = os.environ.get("JAVA_HOME")
    folders = [str(Path(given, "bin")), given] if given else []
    for folder in (*folders, None, str(Path(sys.prefix, "bin"))):
        if program := shutil.which("java", path=folder):
            yield Path(program).resolve().parent.parent


def java_home() -> Path:
    """The first Java that Pyserini can run on."""
    faults = []
    for home in dict.fromkeys(_homes()):
        release = home / "release"
        facts = release.read_text(errors="replace") if release.is_file() else ""
        version = re.search(r'^JAVA_VERSION="(?:1\.)?(\d+)', facts, re.MULTILINE)
        if not version:
            faults.append(f"{home} does not tell its version")
        elif int(version[1]) < _JAVA_VERSION:
            faults.append(f"{home} is Java {version[1]}")
        elif "MODULES=" in facts and "jdk.incubator.vector" not in facts:
            faults.append(f"{home} lacks the module jdk.incubator.vector")
        else:
            return home
    found = " and ".join(faults) or "there is none in JAVA_HOME or on the PATH"
    raise KbkitError(f"Lucene indexes need Java {_JAVA_VERSION}, but {found}. {_GET_JAVA}")


def _started() -> Any:
    global _process
    with _starting:
        if _process is None:
            if not (find_spec("pyserini") and find_spec("jnius")):
                raise KbkitError("Lucene indexes need Pyserini: pip install 'kbkit-claims[lucene]'")
            _process = spawn(1, {"JAVA_HOME": str(java_home())})
            _process.submit(_mute)
            atexit.register(_process.shutdown, kill_workers=True)
        return _process


def _mute() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def call[**Arguments, Result](
    doing: str,
    function: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    """Run one of `anserini`'s functions. `doing` follows "cannot" in the message if it fails."""
    global _process
    try:
        result: Result = _started().submit(_plainly, doing, function, arguments, options).result()
    except BrokenExecutor as error:
        _process = None
        raise KbkitError(
            f"cannot {doing}: Java ended. Check that {java_home() / 'bin' / 'java'} runs, and "
            "that there is memory to spare"
        ) from error
    return result


def _plainly[Result](
    doing: str, function: Callable[..., Result], arguments: Any, options: dict[str, Any]
) -> Result:
    try:
        return function(*arguments, **options)
    except KbkitError:
        raise
    except Exception as error:  # Java's exceptions all come as one class, which cannot be pickled.
        cause = getattr(error, "innermessage", None) or str(error)
        raise StoreError(f"cannot {doing}: {cause.splitlines()[0][:300]}") from None
