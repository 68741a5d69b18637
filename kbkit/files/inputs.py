"""A source file as the formats get it, and the errors that name one."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from kbkit.errors import InputError

PathName = str | os.PathLike[str]

BLOCK_BYTES = 1 << 20

_SPOOL_BYTES = 4 << 30
_HIDDEN = re.compile(r"\.(?!\.?$)|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$")
_COMPRESSED = re.compile(r"(\.(gz|bz2|xz|zst))+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SourceFile:
    """One file's content, which can be read once, and only until the next file is asked for."""

    name: str
    """What messages call it."""
    relative: str
    """Its path inside the folder or archive that it came from."""
    found: bool
    """Whether it turned up in a folder, glob or archive, and was not named by the user."""
    head: bytes
    """Its first 64 KiB, which `stream` has not consumed."""
    stream: IO[bytes]

    @property
    def suffix(self) -> str:
        """The extension in lower case, without that of the compression."""
        return PurePosixPath(without_compression(self.relative)).suffix.lower()

    def blocks(self) -> Iterator[bytes]:
        return iter(partial(self.stream.read, BLOCK_BYTES), b"")

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """The content as a file that can seek: itself, or else a nameless temporary copy."""
        if self.stream.seekable():
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            for block in self.blocks():
                copy.write(block)
                if copy.tell() > _SPOOL_BYTES:
                    raise InputError(
                        f"{self.name} is over {_SPOOL_BYTES >> 30} GiB. Unpack it first"
                    )
            copy.seek(0)
            yield copy


class FileError(InputError):
    """No record can be had from a file. If a folder holds it, it counts as one malformed record."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.cause = cause

    def __str__(self) -> str:
        return ": ".join(self.args)


def is_hidden(name: str) -> bool:
    return bool(_HIDDEN.match(name))


def without_compression(name: str) -> str:
    return _COMPRESSED.sub("", name)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn a failure to unpack into an InputError. Each library has exceptions of its own."""
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A library in Rust reports a panic with something that is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise InputError(f"{name} cannot be read: {error.strerror}") from error
        cause = str(error) or type(error).__name__
        raise InputError(f"{name} is cut short or damaged: {cause}") from error
