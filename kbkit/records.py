"""The values that pass between kbkit's layers."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from itertools import repeat
from typing import Any, Protocol

from msgspec import Struct, to_builtins

type Meta = dict[str, Any]


class Result(Struct, frozen=True):
    """What kbkit's functions return."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--json` prints them. A list of these makes a data frame."""
        plain: dict[str, Any] = to_builtins(self)
        return plain


class Document(Result, frozen=True):
    """A text in a knowledge base. `meta` holds every other field of its source record."""

    id: str
    title: str
    text: str
    meta: Meta = {}


class Found(Protocol):
    """One query's results by rank. Hits share it, so that a thousand of them cost little."""

    @property
    def scores(self) -> Sequence[float]: ...

    def kb(self, rank: int) -> str: ...

    def document(self, rank: int) -> Document: ...


class Hit(Struct, eq=False, gc=False):
    """A document that a search found. Its text is read from disk when first asked for."""

    _found: Found
    _rank: int
    _document: Document | None = None

    @property
    def kb(self) -> str:
        return self._found.kb(self._rank)

    @property
    def score(self) -> float:
        return self._found.scores[self._rank]

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = self._found.document(self._rank)
        return self._document

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def meta(self) -> Meta:
        return self.document.meta

    def to_dict(self) -> dict[str, Any]:
        """Plain values: the document's, with `kb` and `score`."""
        return {"kb": self.kb, "score": float(self.score), **self.document.to_dict()}

    def __repr__(self) -> str:
        return f"Hit(kb={self.kb!r}, id={self.id!r}, title={self.title!r}, score={self.score:.3f})"


def hits_of(found: Found) -> list[Hit]:
    return list(map(Hit, repeat(found), range(len(found.scores))))


class Label(StrEnum):
    SUPPORTED = "SUPPORTED"
    REFUTED = "REFUTED"
    NOT_ENOUGH_INFO = "NOT_ENOUGH_INFO"


class Claim(Result, frozen=True):
    """A statement to check. `label` is its known answer, and `meta` its file's other columns."""

    id: str
    text: str
    label: Label | None = None
    meta: Meta = {}
    unsupported: bool = False
    """Its known answer is only that it is not supported, so `label` is None."""


class Stance(StrEnum):
    """What some words, read in their context, say of a claim."""

    SUPPORTS = "SUPPORTS"
    REFUTES = "REFUTES"
    NEUTRAL = "NEUTRAL"
    QUOTES = "QUOTES"
    """It only reports that someone makes the claim, which is no support."""


class Evidence(Result, frozen=True):
    """A quotation: `text` is `document.text[start:end]`, and `before` and `after` its neighbours.

    `score`, from 0 to 1, is the confidence that it bears on the claim, for or against.
    """

    kb: str
    id: str
    title: str
    text: str
    start: int
    end: int
    meta: Meta
    score: float
    stance: Stance | None = None
    before: str = ""
    after: str = ""
    context: str = ""
    """The headings, lead-in, table header and speaker that it stands under."""
    date: str | None = None
    """The document's, as YYYY-MM-DD, or YYYY-MM or YYYY where no more is known."""


class Reason(StrEnum):
    """Why the evidence does not settle a claim."""

    NO_HITS = "no hits"
    NOTHING_RELEVANT = "nothing relevant"
    UNDECIDED = "undecided"
    BLANK = "blank claim"


class Flag(StrEnum):
    """Why a person should look at a verdict."""

    NO_EVIDENCE = "forced without evidence"
    UNBACKED = "no single sentence backs it"
    SENTENCES_DISAGREE = "sentences disagree"
    KBS_DISAGREE = "knowledge bases disagree"
    CORRECTED = "a later source corrects an earlier one"
    UNSURE = "low confidence"
    CLAIM_CUT = "claim too long for the model"


class Caveat(StrEnum):
    """What the verifier of a run cannot do."""

    UNCALIBRATED = "no calibration was fitted for this verifier"
    CANNOT_REFUTE = "this verifier has two classes, and never says REFUTED"


class Explanation(Result, frozen=True):
    """Decker's graph for a claim. The attention over its facts and concepts sums to 1."""

    facts: list[float]
    """The attention on each fact. The facts are the first sentences of the verdict's evidence."""
    concepts: dict[str, float]
    linked: list[str]
    """The concepts that the claim names. The others are bridges between them."""
    edges: list[tuple[str, str, str]]
    mentions: list[tuple[str, int]]
    """Pairs of a concept and the place of a fact that names it."""


class Verdict(Result, frozen=True):
    """The answer for one claim. `review` is set whenever there are `flags`."""

    id: str
    claim: str
    label: Label
    probabilities: dict[Label, float]
    reason: Reason | None
    review: bool
    evidence: list[Evidence]
    flags: list[Flag] = []
    explanation: Explanation | None = None
    sources: int = 0
    """How many independent documents back it, of the few that were read. Copies count once."""
    caveats: list[Caveat] = []


class Verifier(Protocol):
    """Your own model. It goes wherever the name of a verifier does."""

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Mapping[str, float]]:
        """For each claim and passage, the probability of each `Label`."""


class Edge(Result, frozen=True):
    """A statement in a knowledge graph. Concepts have bare names, such as `ice_cream`."""

    head: str
    relation: str
    tail: str
    weight: float = 1.0
