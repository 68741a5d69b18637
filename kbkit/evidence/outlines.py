"""The second step: a retrieved document as statements, each of which keeps its context."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kbkit.evidence import reported
from kbkit.evidence.neighbours import completed
from kbkit.records import Document, Hit
from kbkit.text.analyzer import term_set
from kbkit.text.dates import Period, date_of
from kbkit.text.passages import antecedent, passage_text
from kbkit.text.relative_dates import with_absolute_dates
from kbkit.text.sentences import sentence_spans
from kbkit.text.structure import Statement, statements

_TITLE_CHARACTERS = 300

type Lookup = Callable[[str], Document | None]


@dataclass(frozen=True, eq=False)
class Outline:
    hit: Hit
    text: str
    """The document's, with the rest of any sentence that runs on into a neighbouring passage."""
    statements: Sequence[Statement]
    offset: int = 0
    """Where the document's own text starts."""
    pieces: frozenset[int] = frozenset()
    """Statements that are only part of a sentence, whose rest cannot be had."""
    in_hand: bool = False
    """Whether it is one of a few given sources, which are read however irrelevant they look."""
    in_context: bool = True
    """Otherwise its sentences are taken as they stand, whoever speaks them."""

    @property
    def title(self) -> str:
        return self.hit.title[:_TITLE_CHARACTERS]

    @cached_property
    def heading(self) -> str:
        """The title, unless it asks or quotes and so would put words in the document's mouth."""
        return "" if self.in_context and reported.is_hearsay_title(self.title) else self.title

    @cached_property
    def date(self) -> Period | None:
        return date_of(self.hit.meta)

    @cached_property
    def relays_speech(self) -> bool:
        return reported.relays_speech(self.text)

    @property
    def terms(self) -> Sequence[frozenset[str]]:
        """Those of each statement."""
        return _terms(self.text, tuple((each.start, each.end) for each in self.statements))

    def words(self, index: int) -> str:
        """A statement, verbatim. Past either end there is none."""
        if not 0 <= index < len(self.statements):
            return ""
        return self.text[self.statements[index].start : self.statements[index].end]

    def with_antecedent(self, index: int) -> list[int]:
        """A statement, after the one that its pronoun points to, unless the title says as much."""
        earlier = antecedent(self.text, self.statements, index) if self.in_context else None
        if earlier is None:
            return [index]
        named = term_set(self.heading.partition("(")[0])
        return (
            [index]
            if earlier == 0 and named and named <= term_set(self.words(0))
            else [earlier, index]
        )

    def reading(self, indices: Iterable[int], title: str | None = None) -> str:
        """Some statements in their context, as a model reads them."""
        title = self.heading if title is None else title
        if not self.in_context:
            return titled(title, " ".join(map(self.words, indices)))
        text = passage_text(title, self.text, [self.statements[index] for index in indices])
        return with_absolute_dates(text, self.date)


def titled(title: str, text: str) -> str:
    return f"{title}: {text}" if title else text


def in_context(hit: Hit, lookup: Lookup, *, in_hand: bool = False) -> Outline:
    whole = completed(hit.document, lookup)
    found = _statements(whole.text)
    ends = ((0, whole.cut_start), (len(found) - 1, whole.cut_end))
    pieces = frozenset(index for index, is_cut in ends if is_cut)
    return Outline(hit, whole.text, found, whole.offset, pieces, in_hand)


def by_sentence(hit: Hit, lookup: Lookup, *, in_hand: bool = False) -> Outline:
    sentences = [Statement(*span) for span in sentence_spans(hit.text)]
    return Outline(hit, hit.text, sentences, in_context=False)


def as_a_whole(hit: Hit, lookup: Lookup, *, in_hand: bool = False) -> Outline:
    return Outline(hit, hit.text, [Statement(0, len(hit.text))], in_context=False)


_statements = lru_cache(maxsize=128)(statements)  # Claims on one topic find the same documents.


@lru_cache(maxsize=128)
def _terms(text: str, spans: tuple[tuple[int, int], ...]) -> list[frozenset[str]]:
    return [frozenset(term_set(text[start:end])) for start, end in spans]
