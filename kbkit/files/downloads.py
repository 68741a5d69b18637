"""Downloads into the cache: retried, resumed, and used only once their checksum is right."""

import hashlib
import re
from fnmatch import fnmatch
from http import HTTPStatus
from pathlib import Path
from typing import override
from urllib.parse import urljoin

import httpx2
from filelock import FileLock

from kbkit.errors import InputError
from kbkit.files.http import Endpoint, PassingError
from kbkit.files.urls import without_credentials
from kbkit.folders import cache_folder
from kbkit.progress import stage

_TIMEOUT_SECONDS = 60
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
_DIGEST = re.compile(r"\b(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})\b")


class _NothingLeftError(Exception):
    """The file ends before the place to resume from."""


class _Remote(Endpoint):
    error = InputError
    follows_redirects = True

    def __init__(self, url: str) -> None:
        # A checksum and a range are of the file's own bytes.
        headers = {"Accept-Encoding": "identity"}
        super().__init__(url, without_credentials(url), _TIMEOUT_SECONDS, headers)

    def text(self) -> str:
        return self.retrying(lambda: self.fetch("GET")).decode(errors="replace")

    def save(self, path: Path, label: str, *, resume: bool) -> None:
        while not self.retrying(lambda: self._transfer(path, label, resume=resume)):
            pass

    def _transfer(self, path: Path, label: str, *, resume: bool) -> bool:
        """Whether the file is whole. A break after which it can go on uses up no attempt."""
        held = path.stat().st_size if resume and path.exists() else 0
        try:
            with self.stream("GET", headers={"Range": f"bytes={held}-"} if held else {}) as reply:
                start = held if reply.status_code == HTTPStatus.PARTIAL_CONTENT else 0
                length = reply.headers.get("Content-Length", "")
                total = start + int(length) if length.isdecimal() else None
                with stage(f"Downloading {label}", total) as advance, path.open("ab") as file:
                    file.truncate(start)
                    advance(start)
                    for block in reply.iter_raw():
                        advance(file.write(block))
        except _NothingLeftError:
            pass
        except PassingError:
            if resume and path.exists() and path.stat().st_size > held:
                return False
            raise
        return True

    @override
    def refuse(self, reply: httpx2.Response) -> None:
        if (
            reply.status_code == HTTPStatus.RANGE_NOT_SATISFIABLE
            and "Range" in reply.request.headers
        ):
            raise _NothingLeftError
        super().refuse(reply)


def download(url: str, checksum: str | None) -> Path:
    """The file's path in the cache. One without a checksum may change, so it is fetched anew."""
    remote = _Remote(url)
    address = str(remote.url)  # Without its password.
    name = re.sub(r"[^\w.-]", "_", _file_name(address))[-100:].lstrip(".") or "download"
    folder = cache_folder() / "downloads" / hashlib.sha256(address.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    path, partial = folder / name, folder / ".partial"
    with FileLock(folder / ".lock"):
        if checksum and path.exists() and _checksum(path, checksum) == checksum:
            return path
        for _ in range(1 + partial.exists()):  # What an earlier run kept may be stale.
            remote.save(partial, name, resume=bool(checksum))
            if not checksum or (found := _checksum(partial, checksum)) == checksum:
                return partial.replace(path)
            partial.unlink()
    raise InputError(
        f"{remote.name} has the checksum {found}, not {checksum}. The download is discarded"
    )


def listed_files(url: str, pattern: str) -> list[str]:
    """The addresses, in order, of the files on a folder's index page whose names match."""
    remote = _Remote(folder := url.rstrip("/") + "/")
    links = {urljoin(folder, link) for link in re.findall(r'href="([^"?#\[]+)"', remote.text())}
    files = sorted(
        link for link in links if link.startswith(folder) and fnmatch(_file_name(link), pattern)
    )
    if not files:
        raise InputError(f"{remote.name} lists no files like {pattern}")
    return files


def published_checksum(url: str) -> str:
    """The checksum in a file such as `md5sum` writes."""
    remote = _Remote(url)
    if not (digest := _DIGEST.search(remote.text().lower())):
        raise InputError(f"{remote.name} holds no checksum")
    return f"{_ALGORITHMS[len(digest[0])]}:{digest[0]}"


def _file_name(url: str) -> str:
    return re.split("[?#]", url)[0].rpartition("/")[2]


def _checksum(path: Path, like: str) -> str:
    algorithm = like.partition(":")[0]
    with stage("Verifying"), path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
