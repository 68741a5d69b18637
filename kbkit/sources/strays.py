"""The files in a folder, glob or archive that are no part of a corpus."""

import logging
import re
from collections import Counter
from fnmatch import fnmatch

from kbkit.files.inputs import SourceFile
from kbkit.files.results import kind_of
from kbkit.sources.claim_files import is_claim_file
from kbkit.sources.pieces import ReadOptions
from kbkit.sources.recognition import SAVE_AS

logger = logging.getLogger(__name__)

# Claims read as documents would prove themselves.
_COMPANION = re.compile(
    r"(^|/)(queries\.jsonl|qrels/[^/]+|claims_(train|dev|test)\w*\.jsonl|licen[cs]e(\.\w+)?)(\.gz)?$"
    r"|(^|/)merged_ids/.+\.csv(\.gz)?$"
    r"|\.(css|js|svg|png|jpe?g|gif|webp|ico|heic|mp[34]|m4a|mov|wav|url|webloc|lnk)$",
    re.IGNORECASE,
)
_CHECKSUM_SUFFIXES = (".md5", ".sha1", ".sha256")
# A browser saves "Story.html" with its adverts and scripts in "Story_files", or the like.
_PAGE_FOLDER = re.compile(r"_(?:files?|fichiers|archivos|bestanden)/")
BACKUP = re.compile(
    r"(?:~|\.(?:bak|backup|old|orig|rej|save|sw[op]|tmp|asd|wbk|xlk))$|(?:^|/)#[^/]+#$"
    r"|(?:^|/)AutoRecovery save of [^/]+$",
    re.IGNORECASE,
)
_CLAIMS = "that hold claims"
_UNKNOWN = "of an unknown format"


def _is_companion(file: SourceFile) -> bool:
    is_manifest = "manifest" in file.relative.rpartition("/")[2]  # That of an OpenAlex snapshot.
    return bool(_COMPANION.search(file.relative)) or (
        is_manifest and b'"record_count"' in file.head
    )


class Strays:
    """Picks out such files, which come in order of name, and keeps count of them for a note."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._named: set[str] = set()
        self._pages: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._unknown_suffixes: set[str] = set()

    def passes_over(self, file: SourceFile) -> bool:
        if reason := self._reason(file):
            self._count(file, reason)
        elif file.suffix in (".html", ".htm"):
            self._pages.add(file.name.rpartition(".")[0])
        if not (reason or file.found):
            self._named.add(file.name)
        return bool(reason)

    def add_unknown(self, file: SourceFile) -> None:
        self._unknown_suffixes.add(file.suffix)
        self._count(file, _UNKNOWN)

    def _reason(self, file: SourceFile) -> str | None:
        include = self._options.include if file.found else None
        if include and not fnmatch(file.relative, include):
            return "outside --include"
        # The shell turns `notes/*` into names, so a file that is named may be a stray too.
        if (file.found or not self._options.text_field) and kind_of(file) not in (None, "export"):
            return "that kbkit wrote"
        original = BACKUP.sub("", file.name)
        is_beside = file.found or original in self._named
        if original != file.name and is_beside and not BACKUP.search(include or ""):
            return "that are an editor's backups"
        if file.found and is_claim_file(file, self._options):
            return _CLAIMS
        if include:
            return None
        if file.suffix in _CHECKSUM_SUFFIXES or (file.found and _is_companion(file)):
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
            elif reason == _CLAIMS:
                note += " To read one as documents, name its column with --text-field."
            logger.info("%s", note)
