"""A claim's gold evidence, as the field's data sets write it, and whether a document holds it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from kbkit.records import Claim, Document, Hit
from kbkit.text.analyzer import words
from kbkit.text.sentences import sentence_spans

_FIELDS = ("gold_evidence", "evidence", "evidences", "supporting_facts")
_PAGE_FIELDS = ("wikipedia_page", "page")
_BRACKET = re.compile(r"-[LR][RSC]B-|-COLON-")
_SAME_WORDS = 0.8


class GoldSentence(NamedTuple):
    """Known by its words, or else by its number in its page."""

    page: str
    """A document's id or title. It may be blank if the words are known."""
    number: int | None = None
    text: str = ""

    def is_page(self, document: Document | Hit) -> bool:
        whole = document.id.partition("#")[0]
        names = whole, whole.partition("/")[2], document.title
        return bool(self.page) and _name(self.page) in map(_name, names)

    def is_in(self, document: Document | Hit) -> bool:
        """Whether this is its page or, where its words are known, a passage that has them."""
        if not self.text:
            return self.is_page(document)
        spans = sentence_spans(document.text)
        return any(self.has_words_of(document.text[start:end]) for start, end in spans)

    def has_words_of(self, sentence: str) -> bool:
        """Either may be part of the other, since data sets cut sentences in their own ways."""
        own, other = set(words(self.text)), set(words(sentence))
        shorter, longer = sorted((len(own), len(other)))
        return len(own & other) > _SAME_WORDS * max(shorter, longer / 2)


type GoldSet = frozenset[GoldSentence]
"""Sentences that settle a claim together."""


def gold_sets(claim: Claim) -> list[GoldSet]:
    """Any one of the sets is enough."""
    fields = {name.casefold(): value for name, value in claim.meta.items()}
    given = next((fields[name] for name in _FIELDS if fields.get(name)), None)
    page = next((str(fields[name]) for name in _PAGE_FIELDS if fields.get(name)), "")
    sets = (frozenset(_sentences(group, page)) for group in _groups(given))
    return list(dict.fromkeys(filter(None, sets)))


def _groups(given: Any) -> Iterator[Any]:
    match given:
        case [[[*_], *_], *_] | [{"evidence_label": _}, *_]:  # FEVER, Climate-FEVER
            yield from given
        case Mapping() if all(isinstance(one, list | None) for one in given.values()):  # SciFact
            for page, rationales in given.items():
                for rationale in rationales or ():
                    if isinstance(rationale, Mapping):
                        yield [[page, number] for number in rationale.get("sentences") or ()]
        case _:
            yield given


def _sentences(given: Any, page: str) -> Iterator[GoldSentence]:
    match given:
        case str():
            for start, end in sentence_spans(given):
                yield GoldSentence(page, text=given[start:end])
        case {"evidence_label": "NOT_ENOUGH_INFO" | 2}:
            pass
        case {"text": str(text)} | {"evidence": str(text)}:
            yield GoldSentence(str(given.get("title") or given.get("article") or page), text=text)
        case [_, _, str(name), int(number)] | [str(name), int(number)]:
            yield GoldSentence(name, number)
        case {"key": str(name), "value": int(number)}:  # HoVer on Hugging Face
            yield GoldSentence(name, number)
        case list() | tuple():
            for part in given:
                yield from _sentences(part, page)


def as_query(page: str) -> str:
    return _BRACKET.sub(" ", page).replace("_", " ")


def _name(page: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", as_query(page)).casefold()))
