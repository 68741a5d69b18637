"""The right to change a knowledge base, and the commit that ends a change."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, Protocol

import msgspec
from filelock import FileLock, Timeout

from kbkit.errors import BusyError, StoreError
from kbkit.store.manifest import (
    MANIFEST,
    PART_NAME,
    PARTS,
    PENDING,
    Manifest,
    Part,
    is_base,
    read_manifest,
)
from kbkit.store.parts import fault, sync, write_whole

_LOCK = ".kbkit.lock"

Intent = Literal["create", "replace", "change"]


@contextmanager
def writing(folder: Path, intent: Intent) -> Iterator[None]:
    """Hold the folder's one write lock. On failure, keep only what a rerun can resume from."""
    _admit(folder, intent)
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, blocking=False):
            _admit(folder, intent)  # Another writer may have finished in between.
            try:
                (folder / PENDING).mkdir(exist_ok=True)
                (folder / PARTS).mkdir(exist_ok=True)
                yield
            finally:
                _tidy(folder, existed)
    except Timeout:
        raise BusyError(f"another process is writing to {folder}. Wait until it ends") from None
    except OSError as error:
        if error.errno is None or isinstance(error, ConnectionError | TimeoutError):
            raise  # Not the disk's, but from the caller's own source of documents.
        raise StoreError(
            f"cannot change {folder}: {error}. Mend that and run the command again to resume"
        ) from error


def _admit(folder: Path, intent: Intent) -> None:
    if intent == "change":
        read_manifest(folder)
    elif is_base(folder):
        if intent == "create":
            raise StoreError(
                f"{folder} is already a knowledge base. Use --force to replace it, "
                "or `kbkit add` to extend it"
            )
    elif folder.exists() and not (folder.is_dir() and _is_vacant(folder)):
        raise StoreError(
            f"{folder} exists and is not a knowledge base, so it will not be replaced. "
            "Name a new or an empty folder"
        )


def _is_vacant(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()} - {_LOCK, ".DS_Store"}
    return not names or PENDING in names


def commit(folder: Path, manifest: Manifest) -> None:
    """Make `manifest` the state of the knowledge base, then delete all that it does not need."""
    sync(folder / PARTS)
    write_whole(folder, folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    sync(folder)
    sweep(folder, manifest)


def sweep(folder: Path, manifest: Manifest | None) -> None:
    needed = {part.name for _, part in manifest.parts()} if manifest else set()
    with suppress(FileNotFoundError):
        for path in (folder / PARTS).iterdir():
            if path.name not in needed and re.match(PART_NAME, path.name):
                with suppress(PermissionError):  # Windows keeps a file that a reader has open.
                    path.unlink()
    with suppress(OSError):
        (folder / PARTS).rmdir()
    shutil.rmtree(folder / PENDING, ignore_errors=True)


def _tidy(folder: Path, existed: bool) -> None:
    for pattern in ("*.tmp", "*.spool"):
        for scratch in (folder / PENDING).glob(pattern):
            scratch.unlink(missing_ok=True)
    if not (folder / PENDING).exists() or any((folder / PENDING).iterdir()):
        return
    if is_base(folder):
        with suppress(StoreError):
            sweep(folder, read_manifest(folder))
        return
    sweep(folder, None)
    with suppress(OSError):
        (folder / _LOCK).unlink()
        if not existed:
            folder.rmdir()


class Finished(Protocol):
    def parts(self) -> list[Part]: ...


def once[TaskOutput: Finished](
    folder: Path, key: str, kind: type[TaskOutput], work: Callable[[], TaskOutput]
) -> TaskOutput:
    """Do `work`, unless an interrupted run did it. `key` must cover all that the work reads."""
    path = folder / PENDING / f"{key}.json"
    with suppress(FileNotFoundError, msgspec.DecodeError):
        output = msgspec.json.decode(path.read_bytes(), type=kind)
        if not any(fault(folder, part, thorough=True) for part in output.parts()):
            return output
    output = work()
    if output.parts():
        write_whole(folder, path, msgspec.json.encode(output))
    return output


def name_of(folder: Path) -> str:
    """A knowledge base's name is its folder's, also when the path is `.` or ends in `..`."""
    return Path(os.path.abspath(folder)).name  # noqa: PTH100
