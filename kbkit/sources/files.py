"""Paths, globs and standard input to streams of bytes, out of any compression or archive."""

import errno
import glob
import io
import os
import re
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, Self

from xopen import xopen

from kbkit.errors import InputError
from kbkit.progress import Advance, stage
from kbkit.sources.pieces import PIECE_BYTES

PathName = str | os.PathLike[str]

_HEAD_BYTES = 1 << 16
_WRAPPINGS = 6
_SPOOL_BYTES = 4 << 30
_COMPRESSED = re.compile(r"(\.(gz|bz2|xz|zst))+$", re.IGNORECASE)
_HIDDEN = re.compile(r"\.(?!\.?$)|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$")
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}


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

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """The content as a file that can seek: itself, or else a nameless temporary copy."""
        if self.stream.seekable():
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            while block := self.stream.read(PIECE_BYTES):
                copy.write(block)
                if copy.tell() > _SPOOL_BYTES:
                    raise InputError(
                        f"{self.name} is over {_SPOOL_BYTES >> 30} GiB. Unpack it first"
                    )
            copy.seek(0)
            yield copy


class _Entry(NamedTuple):
    path: Path | None
    relative: str
    found: bool


def without_compression(name: str) -> str:
    return _COMPRESSED.sub("", name)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn a failure to unpack into an InputError. Each library has exceptions of its own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise InputError(f"{name} cannot be read: {error.strerror}") from error
        cause = str(error) or type(error).__name__
        raise InputError(f"{name} is cut short or damaged: {cause}") from error


def open_files(
    sources: Iterable[PathName], *, exclude: Path | None = None, label: str = "Reading"
) -> Iterator[SourceFile]:
    """Every file that the sources name or hold, in a fixed order. Progress is in bytes."""
    excluded = exclude.resolve() if exclude else None
    entries = [entry for source in sources for entry in _list(os.fspath(source), excluded)]
    sizes = [path.stat().st_size if path and path.is_file() else None for path, _, _ in entries]
    with stage(label, None if None in sizes else sum(filter(None, sizes))) as advance:
        for (path, relative, found), size in zip(entries, sizes, strict=True):
            name = _encodable(str(path or "standard input"))
            with blaming(name):
                raw = path.open("rb") if path else sys.stdin.buffer
            try:
                reader = _Reader(raw, name, advance, seeks=size is not None)
                yield from _unwrap(_peeked(reader, _encodable(relative), found), _WRAPPINGS)
            finally:
                if path:
                    raw.close()


def _list(source: str, excluded: Path | None) -> list[_Entry]:
    if source == "-":
        return [_Entry(None, "stdin", False)]
    if re.match(r"https?://", source):
        raise InputError(f"{source} is a URL. Download it, or list it in a recipe")
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's raises for an unknown user.
    if not source or not os.path.exists(path):  # noqa: PTH110  Path's raises for a long name.
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not source or not matches:
            raise InputError(f"{source[:300] or repr(source)}: no such file or folder")
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
    elif path.is_dir():
        root, matches = path, [path]
    else:
        return [_Entry(path, path.name, False)]
    seen: set[Path] = set()
    files = dict.fromkeys(file for match in matches for file in _walk(match, excluded, seen))
    entries = [
        _Entry(file, file.relative_to(root).as_posix(), True)
        for file in files
        if not _HIDDEN.match(file.name)
        and not (root != path and excluded and file.resolve().is_relative_to(excluded))
    ]
    if not entries:
        raise InputError(f"{source} holds no files")
    return entries


def _walk(path: Path, excluded: Path | None, seen: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and (real := path.resolve()) != excluded and real not in seen:
        seen.add(real)  # Links may lead to a folder twice, or in a circle.
        with blaming(str(path)):
            children = sorted(path.iterdir())
        for child in children:
            if not _HIDDEN.match(child.name):
                yield from _walk(child, excluded, seen)


def _encodable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


class _Reader(io.RawIOBase):
    """A stream that reports its progress, and whose failures name its file."""

    def __init__(
        self, inner: Any, source: str, advance: Advance | None = None, *, seeks: bool = False
    ) -> None:
        self.source = source
        self._inner = inner
        self._advance = advance
        self._seeks = seeks

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seeks

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._inner.seek(offset, whence)) if self._seeks else 0

    def readinto(self, buffer: Any) -> int:
        with blaming(self.source):
            count: int = self._inner.readinto(buffer)
        if self._advance:
            self._advance(count)
        return count


def _peeked(reader: _Reader, relative: str, found: bool) -> SourceFile:
    stream = io.BufferedReader(reader, _HEAD_BYTES)
    return SourceFile(reader.source, relative, found, stream.peek(), stream)


def _unwrap(file: SourceFile, wrappings: int) -> Iterator[SourceFile]:
    if not wrappings:
        raise InputError(f"{file.name} lies inside too many archives. Unpack it first")
    with blaming(file.name):
        plain = xopen(file.stream, "rb", threads=0)
    if plain is not file.stream:
        with plain:
            inner = _peeked(_Reader(plain, file.name), file.relative, file.found)
            yield from _unwrap(inner, wrappings - 1)
    elif file.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _unzip(file, wrappings)
    elif file.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.head[:257]:
        yield from _untar(file, wrappings)
    else:
        yield file


def _member(archive: SourceFile, path: str, stream: Any, wrappings: int) -> Iterator[SourceFile]:
    member = PurePosixPath(_encodable(path))
    if not any(map(_HIDDEN.match, member.parts)):
        reader = _Reader(stream, f"{archive.name}/{member}")
        yield from _unwrap(_peeked(reader, str(member), True), wrappings - 1)


def _unzip(file: SourceFile, wrappings: int) -> Iterator[SourceFile]:
    with blaming(file.name), file.random_access() as whole, zipfile.ZipFile(whole) as archive:
        if _OFFICE_PARTS.intersection(archive.namelist()):  # A workbook is a zip, but one file.
            whole.seek(0)
            yield replace(file, stream=whole)
            return
        for member in sorted(archive.infolist(), key=lambda member: member.filename.split("/")):
            if member.flag_bits & 1:
                raise InputError(f"{file.name} is locked with a password. Unpack it first")
            if not member.is_dir():
                with archive.open(member) as stream:
                    yield from _member(file, member.filename, stream, wrappings)


class _StrictHeader(tarfile.TarInfo):
    """Left alone, tarfile takes a missing or broken header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from error

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        # Long names and attributes are read into memory whole, at whatever size they claim.
        if self.type in b"LKxgX" and self.size > PIECE_BYTES:
            raise tarfile.ReadError("oversized header")
        return super()._proc_member(archive)  # type: ignore[misc]


def _untar(file: SourceFile, wrappings: int) -> Iterator[SourceFile]:
    with (
        blaming(file.name),
        tarfile.open(fileobj=file.stream, mode="r|", tarinfo=_StrictHeader) as archive,
    ):
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if member.isfile():
                yield from _member(file, member.name, archive.extractfile(member), wrappings)
    file.stream.read(PIECE_BYTES)  # The compression's checksum comes after the archive's padding.
