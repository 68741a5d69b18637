"""The manifest: the one file that says what a knowledge base is. Replacing it commits a change."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from kbkit.errors import DamagedError, ModelError, OptionError, StoreError
from kbkit.files.locations import Location
from kbkit.text import analyzer

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
PARTS = "shards"
PENDING = "kbkit-pending"
PREBUILT = "pyserini:"
MOST_SOURCES = 1000  # The manifest lists this many file names, so that it stays quick to read.
PART_NAME = r"^[a-z]+-[0-9a-f]{32}\.[a-z]+$"

Dedup = Literal["safe", "exact", "fuzzy", "none"]
DEDUP_MODES: tuple[Dedup, ...] = ("safe", "exact", "fuzzy", "none")
Service = Literal["searxng", "brave"]


class Part(Struct, frozen=True):
    """An immutable file, named for its role and the XXH3-128 checksum of its bytes."""

    name: Annotated[str, Meta(pattern=PART_NAME)]
    size: int


class ShardEntry(Struct, frozen=True):
    rows: int
    """Stored documents, hidden ones included."""
    parts: dict[str, Part]
    appended: bool = False
    """Made by `add`, and so free to be merged with its like."""


class Settings(Struct, frozen=True):
    """Choices made at `build`, which later changes follow."""

    dedup: Dedup = "safe"
    threshold: float = 0.8
    chunk: int | None = None

    def __post_init__(self) -> None:
        if self.dedup not in DEDUP_MODES:
            raise OptionError(f"dedup must be one of {', '.join(DEDUP_MODES)}, not {self.dedup!r}")
        if not 0.5 <= self.threshold <= 1:
            raise OptionError(f"threshold must be from 0.5 to 1, not {self.threshold}")
        if self.chunk is not None and not 1 <= self.chunk <= 1_000_000:
            raise OptionError(f"chunk must be from 1 to 1,000,000 words, not {self.chunk}")

    @property
    def finds_near_duplicates(self) -> bool:
        return self.dedup in ("safe", "fuzzy")


class Tally(Struct, frozen=True):
    """Records read, and those among them that are not stored."""

    read: int = 0
    empty: int = 0
    rejected: int = 0
    filtered: dict[str, int] = {}
    repeated: int = 0
    """Edges that were merged with an earlier one."""

    def __add__(self, other: Tally) -> Tally:
        reasons = sorted(self.filtered.keys() | other.filtered.keys())
        return Tally(
            self.read + other.read,
            self.empty + other.empty,
            self.rejected + other.rejected,
            {why: self.filtered.get(why, 0) + other.filtered.get(why, 0) for why in reasons},
            self.repeated + other.repeated,
        )


class Origin(Struct, frozen=True):
    """In a merged union, the member that the documents from position `start` on came from."""

    start: int
    name: str | None


class Embedding(Struct, frozen=True):
    """The model that made the shards' vectors."""

    model: str
    probe: list[float]
    """The start of its vector for a fixed sentence, which shows if the model has changed."""
    location: Location | None = None
    """Where a model's folder is. `model` is then only its name."""

    def kept_in(self, kb: Path) -> Embedding:
        """With no path of this machine."""
        if not (path := Path(self.model)).is_absolute():
            return self
        return Embedding(path.name, self.probe, Location.of(path, kb))

    def found_from(self, kb: Path) -> Embedding:
        """With the path of the model's folder, if it is one."""
        if self.location is None:
            return self
        if (path := self.location.find(kb)) is None:
            raise ModelError(
                f"the model folder {self.model}, which made the vectors of {kb}, is not where it "
                f"was. Name its place with `kbkit encode {kb} --model FOLDER`"
            )
        return Embedding(str(path), self.probe)


class Compared(Struct, frozen=True):
    """Another knowledge base, whose documents stand in for some here."""

    name: str
    location: Location
    version: str
    """Its state when it was last compared with."""


class Manifest(Struct, frozen=True, kw_only=True):
    format: Literal["kbkit"] = "kbkit"
    format_version: int = FORMAT_VERSION
    kind: Literal["text", "graph", "union", "web"] = "text"
    analyzer: str = analyzer.NAME
    settings: Settings = Settings()
    shards: list[ShardEntry] = []
    ledger: Part | None = None
    provenance: Part | None = None
    compared: list[Compared] = []
    graph: Part | None = None
    embedding: Embedding | None = None
    rejected: list[Part] = []
    tally: Tally = Tally()
    sources: list[str] = []
    """The first files that were read, each from its source's own name on."""
    origins: list[Origin] = []
    members: list[str] = []
    """A union's members, as paths from its own folder."""
    service: Service | None = None
    """Which kind of service a web search asks. Its address and key are the user's to set."""

    def version(self) -> str:
        """Changes with what the knowledge base holds, and not with where that was found."""
        return xxh3_64_hexdigest(
            msgspec.json.encode(replace(self, provenance=None, sources=[], compared=[]))
        )

    def parts(self) -> list[tuple[str, Part]]:
        """Every file that this manifest needs, each with the name of what it belongs to."""
        return [
            *(
                (f"shard {number}", part)
                for number, shard in enumerate(self.shards)
                for part in shard.parts.values()
            ),
            *(("the ledger", part) for part in [self.ledger, *self.rejected] if part),
            *([("the provenance", self.provenance)] if self.provenance else []),
            *([("the graph", self.graph)] if self.graph else []),
        ]


class _Stamp(Struct):
    format: Literal["kbkit"]
    format_version: int


def is_base(folder: Path) -> bool:
    """Whether the folder is a knowledge base, even a damaged one."""
    manifest = folder / MANIFEST
    return manifest.is_file() and (
        manifest.read_bytes().startswith(b'{\n  "format": "kbkit"')
        or any((folder / PARTS).glob("arrays-*.bin"))
    )


def is_lucene(folder: Path) -> bool:
    return not is_base(folder) and any(not path.suffix for path in folder.glob("segments_*"))


def is_prebuilt(path: Path) -> bool:
    """Whether this is the name of one of Pyserini's indexes, such as `pyserini:cacm`."""
    return str(path).startswith(PREBUILT) and not path.exists()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        if is_lucene(folder) or is_prebuilt(folder):
            raise StoreError(
                f"{folder} is a Lucene index, which kbkit only reads. For a copy that can be "
                f"changed, run `kbkit export {folder} | kbkit build NAME -`"
            )
        raise StoreError(f"{folder} is not a knowledge base: {_why_not(folder)}")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Stamp).format_version
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{folder} has format version {version}, and this kbkit reads up to "
                f"{FORMAT_VERSION}. Upgrade kbkit to open it"
            )
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        if not is_base(folder):
            raise StoreError(f"{folder} is not a knowledge base: {path} is not kbkit's") from error
        raise DamagedError(f"{path} is damaged: {error}. Restore it from a copy") from error
    if manifest.analyzer != analyzer.NAME:
        raise StoreError(
            f"{folder} was indexed with the analyzer {manifest.analyzer!r}, which this kbkit "
            "lacks. Upgrade kbkit to open it"
        )
    return manifest


def _why_not(folder: Path) -> str:
    if not folder.exists():
        siblings = [path.parent.name for path in folder.parent.glob(f"*/{MANIFEST}")]
        for near in get_close_matches(folder.name, siblings, 1):
            return f"there is no such folder. Did you mean {folder.with_name(near)}?"
        return "there is no such folder. Make one with `kbkit build`"
    if not folder.is_dir():
        return f"it is a file. To index it, run `kbkit build NAME {folder}`"
    if (folder / PENDING).exists():
        return "its build has not finished. Run the same command again to resume it"
    return f"it has no {MANIFEST}. To index its files, run `kbkit build NAME {folder}`"
