"""Immutable files: written under a temporary name, synced, then named for their content."""

import hashlib
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_128

from kbkit.errors import DamagedError
from kbkit.store.manifest import PARTS, PENDING, Part

_PAUSES = (0.01, 0.03, 0.1, 0.3, 1)


def scratch_path(folder: Path) -> Path:
    return folder / PENDING / f"{uuid.uuid4().hex}.tmp"


def part_path(folder: Path, part: Part) -> Path:
    return folder / PARTS / part.name


def sync(path: Path) -> None:
    """Put a file, or a folder's list of files, on the disk itself."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(folder: Path, target: Path, content: bytes) -> None:
    """Replace `target` in one step."""
    scratch = scratch_path(folder)
    scratch.write_bytes(content)
    sync(scratch)
    for pause in _PAUSES:
        with suppress(PermissionError):  # Windows refuses for the moment that a reader has it open.
            scratch.replace(target)
            return
        time.sleep(pause)
    scratch.replace(target)


def seal(folder: Path, scratch: Path, role: str) -> Part:
    """Turn a finished scratch file into a part. `role` is a file name such as `mask.bin`."""
    stem, extension = role.split(".")
    part = Part(f"{stem}-{_checksum(scratch)}.{extension}", scratch.stat().st_size)
    if fault(folder, part, thorough=True) is None:
        scratch.unlink()  # The part may be mapped, and then Windows lets nothing replace it.
    else:
        sync(scratch)
        scratch.replace(part_path(folder, part))
    return part


def write_part(folder: Path, role: str, content: bytes) -> Part:
    scratch = scratch_path(folder)
    scratch.write_bytes(content)
    return seal(folder, scratch, role)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def fault(folder: Path, part: Part, *, thorough: bool = False) -> str | None:
    """What is wrong with a part, going by its size and, if `thorough`, by every byte."""
    path = part_path(folder, part)
    try:
        if (size := path.stat().st_size) != part.size:
            return f"{path} has {size:,} bytes instead of {part.size:,}"
        if thorough and _checksum(path) not in part.name:
            return f"{path} does not match its checksum"
    except FileNotFoundError:
        return f"{path} is missing"
    return None


def damaged(what: str, cause: object) -> DamagedError:
    return DamagedError(f"{what} is damaged: {cause}. Restore it from a copy, or build it again")
