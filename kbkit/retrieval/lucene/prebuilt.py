"""Pyserini's prebuilt indexes, kept in Pyserini's own cache so that each is downloaded once."""

import glob
import logging
import os
import re
import tarfile
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from kbkit.errors import InputError, StoreError
from kbkit.files.downloads import download
from kbkit.progress import stage
from kbkit.retrieval.lucene import anserini, java
from kbkit.store.manifest import PREBUILT, is_lucene

_log = logging.getLogger(__name__)


def prebuilt_folder(name: str, *, fetch: bool) -> Path:
    """An index that is on disk needs no network, which Pyserini's list of them does."""
    indexes = Path(os.environ.get("PYSERINI_CACHE") or Path.home() / ".cache/pyserini", "indexes")
    note = indexes / f"{quote(name, safe='')}.kbkit"  # Holds the name of the index's folder.
    known = [indexes / note.read_text("utf-8")] if note.is_file() else []
    # Most folders are named for their index and its date, whichever release of Pyserini made them.
    known += sorted(indexes.glob(f"lucene-i*.{glob.escape(name)}.{'[0-9]' * 8}.*"), reverse=True)
    if folder := next(filter(is_lucene, known), None):
        return folder
    if not fetch:
        raise StoreError(
            f"the prebuilt index {name} is not on this machine. "
            f"`kbkit info {PREBUILT}{name}` downloads it"
        )
    entry = java.call("read Pyserini's online list of indexes", anserini.prebuilt_entry, name)
    archive = entry.get("filename") or entry["urls"][0].rpartition("/")[2]
    folder = indexes / f"{re.sub(r'\.tar(\.gz)?(\?.*)?$', '', archive)}.{entry['md5']}"
    indexes.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not is_lucene(folder):
            _unpack(_download(name, entry), folder)
        note.write_text(folder.name, "utf-8")
    return folder


def _download(name: str, entry: dict[str, Any]) -> Path:
    size = entry.get("size") or entry.get("size compressed (bytes)") or 0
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
                members.extractall(Path(scratch, "new"), filter="data")
        except tarfile.TarError as error:
            raise InputError(f"{archive} cannot be unpacked: {error}") from error
        if not (index := next(filter(is_lucene, Path(scratch).rglob("*")), None)):
            raise InputError(f"{archive} holds no Lucene index")
        if folder.exists():  # What an interrupted unpacking by Pyserini left.
            folder.rename(Path(scratch, "old"))
        index.rename(folder)
    archive.unlink()
