"""Pyserini's prebuilt indexes, kept in Pyserini's own cache so that each is downloaded once."""

import logging
import os
import re
import tarfile
import tempfile
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from filelock import FileLock

from kbkit.errors import InputError, StoreError
from kbkit.files.downloads import download
from kbkit.progress import stage
from kbkit.retrieval.lucene import anserini, java
from kbkit.store.manifest import PREBUILT, is_lucene

_log = logging.getLogger(__name__)


def catalogue() -> dict[str, dict[str, Any]]:
    return java.call("list Pyserini's indexes", anserini.catalogue)


def prebuilt_folder(name: str, *, fetch: bool) -> Path:
    entries = catalogue()
    if not (entry := entries.get(name)):
        close = get_close_matches(name, entries)
        hint = f". Its nearest names are {', '.join(close)}" if close else ""
        raise StoreError(f"Pyserini has no prebuilt BM25 index named {name!r}{hint}")
    archive = entry.get("filename") or entry["urls"][0].rpartition("/")[2]
    cache = Path(os.environ.get("PYSERINI_CACHE") or Path.home() / ".cache" / "pyserini")
    folder = cache / "indexes" / f"{re.sub(r'.tar.gz.*$', '', archive)}.{entry['md5']}"
    if not folder.exists():
        if not fetch:
            raise StoreError(
                f"the prebuilt index {name} is not on this machine. "
                f"`kbkit info {PREBUILT}{name}` downloads it"
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _unpack(_download(name, entry), folder)
    return folder


def _download(name: str, entry: dict[str, Any]) -> Path:
    size = entry.get("size compressed (bytes)") or 0
    _log.info("Downloading %s%s. This happens once.", name, f" ({size / 1e6:,.0f} MB)" * (size > 0))
    *mirrors, last = entry["urls"]
    for url in mirrors:
        try:
            return download(url, f"md5:{entry['md5']}")
        except InputError as error:
            _log.warning("%s. Trying another address", error)
    return download(last, f"md5:{entry['md5']}")


def _unpack(archive: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, stage("Unpacking"):
        try:
            with tarfile.open(archive, "r|*") as members:
                members.extractall(scratch, filter="data")
        except tarfile.TarError as error:
            raise InputError(f"{archive} cannot be unpacked: {error}") from error
        if not (index := next(filter(is_lucene, Path(scratch).rglob("*")), None)):
            raise InputError(f"{archive} holds no Lucene index")
        index.rename(folder)
    archive.unlink()
