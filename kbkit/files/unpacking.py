"""A stream of bytes to the files that it holds, out of any compression or archive."""

import io
import os
import re
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, Any, Self

from xopen import xopen

from kbkit.errors import InputError
from kbkit.files.inputs import BLOCK_BYTES, SourceFile, blaming, is_hidden
from kbkit.progress import Advance

ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.\w+)?)(?=/|$)", re.IGNORECASE)

_HEAD_BYTES = 1 << 16
_WRAPPINGS = 6
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}  # Microsoft, ODF, Apple.


def encodable(name: str) -> str:
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


class Reader(io.RawIOBase):
    """A stream that reports its progress, and whose failures name its file."""

    def __init__(
        self, inner: Any, source: str, advance: Advance | None = None, *, seeks: bool = False
    ) -> None:
        self.source = encodable(source)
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


def unpacked(reader: Reader, relative: str, found: bool) -> Iterator[SourceFile]:
    return _unwrap(_peeked(reader, encodable(relative), found), _WRAPPINGS)


def _peeked(reader: Reader, relative: str, found: bool) -> SourceFile:
    stream = io.BufferedReader(reader, _HEAD_BYTES)
    return SourceFile(reader.source, relative, found, stream.peek(), stream)


def _unwrap(file: SourceFile, wrappings: int) -> Iterator[SourceFile]:
    if not wrappings:
        raise InputError(f"{file.name} lies inside too many archives. Unpack it first")
    with blaming(file.name):
        plain = xopen(file.stream, "rb", threads=0)
    if plain is not file.stream:
        with plain:
            inner = _peeked(Reader(plain, file.name), file.relative, file.found)
            yield from _unwrap(inner, wrappings - 1)
    elif file.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _unzip(file, wrappings)
    elif file.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in file.head[:257]:
        yield from _untar(file, wrappings)
    else:
        yield file


def _member(archive: SourceFile, path: str, stream: Any, wrappings: int) -> Iterator[SourceFile]:
    member = PurePosixPath(encodable(path))
    if not any(map(is_hidden, member.parts)):
        reader = Reader(stream, f"{archive.name}/{member}")
        yield from _unwrap(_peeked(reader, str(member), True), wrappings - 1)


def _unzip(file: SourceFile, wrappings: int) -> Iterator[SourceFile]:
    with blaming(file.name), file.random_access() as whole, zipfile.ZipFile(whole) as archive:
        if _OFFICE_PARTS.intersection(archive.namelist()):  # A zip, but one document.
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
        if self.type in b"LKxgX" and self.size > BLOCK_BYTES:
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
    file.stream.read(BLOCK_BYTES)  # The compression's checksum comes after the archive's padding.


def unzipped_size(whole: IO[bytes], suffixes: str | tuple[str, ...] = "") -> int:
    """The bytes in a zip's members, or in those with these suffixes. The file is rewound."""
    members = zipfile.ZipFile(whole).infolist() if zipfile.is_zipfile(whole) else []
    whole.seek(0)
    return sum(member.file_size for member in members if member.filename.endswith(suffixes))
