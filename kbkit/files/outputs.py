"""What an output may overwrite: an empty file, or kbkit's own untouched output of the same kind.

Each output's checksum is kept in an attribute of the file, which outlives the cache, and in the
cache, since many file systems and editors drop attributes. A file of kbkit's that has neither
may have been edited, so it is kept under another name.
"""

import filecmp
import hashlib
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_128

from kbkit.errors import InputError, OptionError, StoreError
from kbkit.files.atomic import copy_permissions, is_special, is_vacant, scratch_beside
from kbkit.files.listing import open_files
from kbkit.files.results import Kind, kind_of
from kbkit.folders import cache_folder

logger = logging.getLogger(__name__)

_ATTRIBUTE = "user.kbkit.checksum"
_BASE_FILES = ("manifest.json", "shards", "kbkit-pending", ".kbkit.lock")


def check_output(path: Path, kind: Kind, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a file that may not or cannot be written."""
    if is_special(path):
        return
    if path.is_dir():
        cause: str | None = "it is a folder. Name a file"
    elif kind != "report" and not path.parent.is_dir():
        cause = f"there is no folder {path.parent}"
    elif path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        cause = "that would overwrite an input. Give it another name"
    else:
        cause = _unfit_place(path) or _why_kept(path, kind)
    if cause:
        raise (OptionError if kind == "report" else StoreError)(f"cannot write {path}: {cause}")


def check_folder(folder: Path) -> None:
    """The same for a folder, such as a trained model's, which replaces only an empty one."""
    if not is_vacant(folder):
        raise OptionError(f"{folder} already exists. Name a new or an empty folder")
    if cause := _unfit_place(folder):
        raise OptionError(f"cannot write {folder}: {cause}")


@contextmanager
def writing(path: Path, kind: Kind) -> Iterator[Path]:
    """A path to write at, which becomes `path` on success. `check_output` comes first.

    If `path` was edited in the meantime, it stays, and the finished file gets another name.
    """
    if is_special(path):
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_beside(target, path.name) as draft:
        yield draft
        stamp = _stamp(draft, kind)
        copy_permissions(target, draft)
        if _why_kept(target, kind):
            target = _vacant_name(target, "new")
            logger.warning("%s changed during the run, so the result is in %s.", path, target)
        elif _has_content(target) and not (_stamps(target) or filecmp.cmp(target, draft, False)):
            earlier = target.rename(_vacant_name(target, "earlier"))
            logger.warning("The earlier %s may have been edited. It is kept as %s.", path, earlier)
        draft.replace(target)
    _remember(target, stamp)


def _unfit_place(path: Path) -> str | None:
    target = path.resolve()
    for place in (target, *target.parents):
        if place.name in _BASE_FILES and _is_base(place.parent):
            return f"that is part of the knowledge base {place.parent}. Give it another name"
    folder = next(parent for parent in target.parents if parent.exists())
    try:
        with TemporaryDirectory(prefix=".kbkit-", dir=folder) as scratch:
            Path(scratch, target.name).touch()
    except OSError as error:
        return error.strerror
    return None


def _is_base(folder: Path) -> bool:
    return (folder / ".kbkit.lock").exists() or _written_as(folder / "manifest.json") == "base"


def _why_kept(path: Path, kind: Kind) -> str | None:
    if not _has_content(path):
        return None
    advice = "so it will not be overwritten. Give another name, or move the file away"
    if stamps := _stamps(path.resolve()):
        if _stamp(path, kind) in stamps:
            return None
        if any(stamp.startswith(kind.encode()) for stamp in stamps):
            return f"it has been changed since kbkit wrote it, {advice}"
    elif _written_as(path) == kind:
        return None
    return f"it is not an earlier {kind} of kbkit's, {advice}"


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _written_as(path: Path) -> Kind | None:
    with suppress(InputError):
        for file in open_files([path], label="Checking"):
            return None if file.found else kind_of(file)
    return None


def _stamp(path: Path, kind: Kind) -> bytes:
    digest = xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return f"{kind} {digest.hexdigest()}".encode()


def _cached(target: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(target)).hexdigest()


def _stamps(target: Path) -> list[bytes]:
    stamps = []
    with suppress(OSError, AttributeError):  # Python has attributes on Linux only.
        stamps.append(os.getxattr(target, _ATTRIBUTE))
    with suppress(OSError):
        stamps.append(_cached(target).read_bytes())
    return stamps


def _remember(target: Path, stamp: bytes) -> None:
    with suppress(OSError, AttributeError):
        os.setxattr(target, _ATTRIBUTE, stamp)
    with suppress(OSError):
        _cached(target).parent.mkdir(parents=True, exist_ok=True)
        _cached(target).write_bytes(stamp)


def _vacant_name(path: Path, word: str) -> Path:
    stem, dot, suffixes = path.name.partition(".")
    names = (f"{stem}-{word}{n if n > 1 else ''}{dot}{suffixes}" for n in count(1))
    return next(one for one in map(path.with_name, names) if not os.path.lexists(one))
