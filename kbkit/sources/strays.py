"""The files in a folder, glob or archive that are no part of a corpus."""

import logging
import re
from collections import Counter
from fnmatch import fnmatch

from kbkit.files.inputs import SourceFile
from kbkit.sources.recognition import SAVE_AS

logger = logging.getLogger(__name__)

# Claims read as documents would prove themselves.
_COMPANION = re.compile(
    r"(^|/)(queries\.jsonl|qrels/[^/]+|claims_(train|dev|test)\w*\.jsonl|licen[cs]e(\.\w+)?)(\.gz)?$"
    r"|\.(css|js|svg|png|jpe?g|gif|webp|ico|heic|mp[34]|m4a|mov|wav|url|webloc|lnk)$",
    re.IGNORECASE,
)
_CHECKSUM_SUFFIXES = (".md5", ".sha1", ".sha256")
# A browser saves "Story.html" with its adverts and scripts in "Story_files", or the like.
_PAGE_FOLDER = re.compile(r"_(?:files?|fichiers|archivos|bestanden)/")
_UNKNOWN = "of an unknown format"


class Strays:
    """Picks out such files, which come in order of name, and keeps count of them for a note."""

    def __init__(self, include: str | None) -> None:
        self._include = include
        self._pages: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._unknown_suffixes: set[str] = set()

    def passes_over(self, file: SourceFile) -> bool:
        if reason := self._reason(file):
            self._count(file, reason)
        elif file.suffix in (".html", ".htm"):
            self._pages.add(file.name.rpartition(".")[0])
        return bool(reason)

    def add_unknown(self, file: SourceFile) -> None:
        self._unknown_suffixes.add(file.suffix)
        self._count(file, _UNKNOWN)

    def _reason(self, file: SourceFile) -> str | None:
        if file.found and self._include:
            return None if fnmatch(file.relative, self._include) else "outside --include"
        if file.suffix in _CHECKSUM_SUFFIXES or (file.found and _COMPANION.search(file.relative)):
            return "that hold no documents"
        owners = (file.name[: folder.start()] for folder in _PAGE_FOLDER.finditer(file.name))
        if file.found and not self._pages.isdisjoint(owners):
            return "that belong to a saved web page"
        return None

    def _count(self, file: SourceFile, reason: str) -> None:
        self._counts[reason] += 1
        self._examples.setdefault(reason, file.name)

    def note(self) -> None:
        for reason, count in self._counts.items():
            note = f"Passed over {count:,} file(s) {reason}, such as {self._examples[reason]}."
            if reason == _UNKNOWN:
                suffixes = ", ".join(sorted(filter(None, self._unknown_suffixes))[:10])
                note += f" Do you need one{f' ({suffixes})' if suffixes else ''}? {SAVE_AS}."
            logger.info("%s", note)
