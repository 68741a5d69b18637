"""Named arrays in one memory-mapped file: a JSON header, then each array's bytes, aligned."""

import math
import mmap
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbkit.store.manifest import Part
from kbkit.store.parts import damaged, part_path, scratch_path, seal

type Array = NDArray[Any]
type Arrays = Mapping[str, Array]

_ALIGNMENT = 64
# So that a map holds no file open.
_UNTRACKED: dict[str, Any] = {} if sys.platform == "win32" else {"trackfd": False}
_Type = Literal["|u1", "<u2", "<u4", "<u8", "<i4", "<i8", "<f2", "<f4"]
type _Header = dict[str, tuple[_Type, list[int]]]


def write_arrays(folder: Path, role: str, arrays: Arrays) -> Part:
    header = msgspec.json.encode({name: (a.dtype.str, a.shape) for name, a in arrays.items()})
    scratch = scratch_path(folder)
    with scratch.open("wb") as file:
        file.write(header + b"\n")
        for array in arrays.values():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(np.ascontiguousarray(array).reshape(-1).data)
    return seal(folder, scratch, f"{role}.bin")


def map_arrays(folder: Path, part: Part) -> dict[str, Array]:
    """The arrays, read-only. They stay valid after the file is deleted."""
    path = part_path(folder, part)
    arrays = {}
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **_UNTRACKED)
        header = mapped.readline()
        offset = len(header)
        for name, (dtype, shape) in msgspec.json.decode(header, type=_Header).items():
            offset += -offset % _ALIGNMENT
            arrays[name] = np.frombuffer(mapped, dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes
    except (msgspec.DecodeError, ValueError) as error:
        raise damaged(str(path), error) from error
    return arrays


def release(array: Array) -> None:
    """Drop a mapped file's pages from this process, so that a pass over a corpus stays small."""
    owner: object = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)


def as_array(value: object) -> NDArray[np.uint8]:
    """A JSON value as bytes, for the few strings that are stored among arrays."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)


def ranges(starts: Array, ends: Array) -> NDArray[np.int64]:
    """Every integer from each start up to its end."""
    sizes = ends - starts
    spread: NDArray[np.int64] = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return spread + np.arange(len(spread))
