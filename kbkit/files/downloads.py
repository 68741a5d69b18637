"""Downloads into the cache: resumed after a break, and used only once their checksum is right."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock

from kbkit.errors import InputError
from kbkit.files.inputs import BLOCK_BYTES
from kbkit.folders import cache_folder
from kbkit.progress import stage

_TIMEOUT_SECONDS = 60
_PAGE_BYTES = 16 << 20
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
_DIGEST = re.compile(r"\b(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})\b")


def download(url: str, checksum: str | None) -> Path:
    """The file's path in the cache. One without a checksum may change, so it is fetched anew."""
    name = re.sub(r"[^\w.-]", "_", _file_name(url))[-100:].lstrip(".") or "download"
    folder = cache_folder() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    path, partial = folder / name, folder / ".partial"
    with FileLock(folder / ".lock"):
        if checksum and path.exists() and _checksum(path, checksum) == checksum:
            return path
        resumed = bool(checksum) and partial.exists()
        for resume in (True, False) if resumed else (False,):  # What was kept may be stale.
            _transfer(url, partial, name, resume=resume)
            if not checksum or (found := _checksum(partial, checksum)) == checksum:
                return partial.replace(path)
        partial.unlink()
    raise InputError(f"{url} has the checksum {found}, not {checksum}. The download is discarded")


def listed_files(url: str, pattern: str) -> list[str]:
    """The addresses, in order, of the files on a folder's index page whose names match."""
    folder = url.rstrip("/") + "/"
    links = {urljoin(folder, link) for link in re.findall(r'href="([^"?#]+)"', _page(folder))}
    files = sorted(
        link for link in links if link.startswith(folder) and fnmatch(_file_name(link), pattern)
    )
    if not files:
        raise InputError(f"{url} lists no files like {pattern}")
    return files


def published_checksum(url: str) -> str:
    """The checksum in a file such as `md5sum` writes."""
    if not (digest := _DIGEST.search(_page(url).lower())):
        raise InputError(f"{url} holds no checksum")
    return f"{_ALGORITHMS[len(digest[0])]}:{digest[0]}"


def _file_name(url: str) -> str:
    return urlsplit(url).path.rpartition("/")[2]


def _checksum(path: Path, like: str) -> str:
    algorithm = like.partition(":")[0]
    with stage("Verifying"), path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


@contextmanager
def _reply(url: str, headers: dict[str, str]) -> Iterator[HTTPResponse]:
    try:
        request = Request(url, headers={"User-Agent": "kbkit", **headers})
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as reply:
            yield reply
    except (OSError, HTTPException, ValueError) as error:
        cause = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
        raise InputError(f"Cannot download {url}: {cause}") from error


def _page(url: str) -> str:
    with _reply(url, {}) as reply:
        return reply.read(_PAGE_BYTES).decode(errors="replace")


def _transfer(url: str, partial: Path, name: str, *, resume: bool) -> None:
    # Asking for the last byte again keeps the range valid when nothing is missing.
    start = max(0, partial.stat().st_size - 1) if resume else 0
    try:
        with _reply(url, {"Range": f"bytes={start}-"} if start else {}) as reply:
            start = start if reply.status == HTTPStatus.PARTIAL_CONTENT else 0
            total = None if reply.length is None else start + reply.length
            with stage(f"Downloading {name}", total) as advance, partial.open("ab") as file:
                file.truncate(start)
                advance(start)
                while block := reply.read(BLOCK_BYTES):
                    advance(file.write(block))
            if reply.length:
                raise ConnectionError("the connection broke. Run the command again to resume")
    except InputError as error:
        if (
            getattr(error.__cause__, "code", 0) != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
            or not start
        ):
            raise
