"""Writing a file or a folder so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An unused path of the same name, to make a file or folder at. On success it becomes `path`.

    A failure leaves `path` as it was. A folder replaces only an empty one, a link is followed, and
    a device or pipe is written as it is. The parent folder must exist.
    """
    if is_special(path):
        yield path
        return
    target = path.resolve()
    with scratch_beside(target, path.name or target.name) as made:
        yield made
        copy_permissions(target, made)
        made.replace(target)


@contextmanager
def scratch_beside(target: Path, name: str) -> Iterator[Path]:
    """An unused path on the target's file system, in a folder that only its owner can enter."""
    with TemporaryDirectory(prefix=".kbkit-", dir=target.parent) as scratch:
        yield Path(scratch, name)


def copy_permissions(old: Path, new: Path) -> None:
    """Its mode, its access list and, as far as this user may give them, its group and owner."""
    if not old.exists():
        return
    found = old.stat()
    with suppress(OSError, AttributeError):  # Windows has no chown.
        os.chown(new, -1, found.st_gid)
        os.chown(new, found.st_uid, -1)
    with suppress(OSError):  # FAT and some network drives have no modes.
        shutil.copystat(old, new)
    os.utime(new)


def is_special(path: Path) -> bool:
    """Whether it is a device or a pipe."""
    return path.exists() and not (path.is_file() or path.is_dir())


def is_vacant(folder: Path) -> bool:
    """Whether a folder can be made here with nothing lost."""
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
