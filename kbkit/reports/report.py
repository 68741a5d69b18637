"""The one object that every format is rendered from. All its strings are plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from kbkit.records import Evidence, Explanation, Meta

_DATE_FIELDS = ("date", "published", "pub_date", "publication_date", "year")
_SOURCE_FIELDS = ("source", "outlet", "publisher", "journal", "venue")


@dataclass(frozen=True, slots=True)
class Value:
    """A table cell. Formats that can draw add the picture to the text."""

    text: str
    strong: bool = False
    aside: str = ""
    interval: tuple[float, float, float] | None = None
    """Low, middle and high, on a scale from 0 to 1."""
    counts: Sequence[int] = ()
    shade: float | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


@dataclass(frozen=True, slots=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    caption: str = ""
    prose: bool = False
    """Whether its cells are sentences, not figures."""
    names: int = 1
    """How many of the first columns name the row."""

    def is_words(self, column: int) -> bool:
        return self.prose or column < self.names


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    group: str
    name: str


@dataclass(frozen=True, slots=True)
class Scatter:
    """Accuracy, from 0 to 1, against `x_label`."""

    x_label: str
    x_most: float
    points: Sequence[Point]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Scatter] = ()
    brief: bool = False
    """Whether the terminal shows it too."""


class Quote(Struct, frozen=True, omit_defaults=True):
    """An evidence sentence as readers see it."""

    kb: str
    text: str
    origin: str
    score: float
    stance: str = ""
    url: str = ""
    before: str = ""
    after: str = ""
    context: str = ""
    """The headings, lead-in, table header or speaker that it stands under."""

    @property
    def source(self) -> str:
        return f"{self.kb}: {self.origin} {self.url}".rstrip()

    @property
    def lead(self) -> str:
        """The context as it goes before the quotation, in formats that have one line for both."""
        return f"{self.context} › " if self.context else ""


class Entry(Struct, frozen=True):
    """A claim in the claim list. Readers filter by `status` and `tags`; `tone` colours it."""

    id: str
    claim: str
    status: str
    tone: str
    tags: list[str]
    note: str
    quotes: list[Quote]
    graph: Explanation | None = None


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    headline: str
    summary: str
    sections: Sequence[Section]
    entries: Sequence[Entry]
    provenance: Mapping[str, str]
    """What it was made with: versions of kbkit, models and knowledge bases, and the settings."""
    data: Mapping[str, object]
    """The results, for JSON."""
    sheet: Sequence[Sequence[object]]
    """The main table with its header, for spreadsheets."""

    @property
    def made_with(self) -> Section:
        rows = [[Value(name), Value(text)] for name, text in self.provenance.items()]
        return Section("Made with", tables=[Table(["Part", "Version"], rows, prose=True)])


def quote(evidence: Evidence, stance: str = "") -> Quote:
    meta = {name.casefold(): value for name, value in evidence.meta.items()}
    date = evidence.date or _first(meta, _DATE_FIELDS)
    parts = (evidence.title, _first(meta, _SOURCE_FIELDS), date, evidence.id)
    return Quote(
        kb=evidence.kb,
        text=evidence.text,
        origin=" · ".join(dict.fromkeys(filter(None, parts))),
        score=round(evidence.score, 2),
        stance=stance,
        url=_first(meta, ("url", "link")),
        before=evidence.before,
        after=evidence.after,
        context="" if evidence.context == evidence.title else evidence.context,
    )


def _first(meta: Meta, names: Sequence[str]) -> str:
    return next((str(meta[name]) for name in names if meta.get(name)), "")


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
