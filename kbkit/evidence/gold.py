"""Claims with gold evidence, turned into examples for the evidence scorer."""

from collections.abc import Iterator, Sequence
from typing import Any

from kbkit.bases.opening import KnowledgeBase
from kbkit.evidence.candidates import Candidate, sentences_of
from kbkit.evidence.outlines import titled
from kbkit.records import Claim
from kbkit.text.analyzer import words
from kbkit.text.sentences import sentence_spans

GOLD_FIELDS = ("gold_evidence", "evidence", "evidences")

_NEGATIVES_A_PAGE = 4
_SAME_SENTENCE = 0.8

type Gold = tuple[str, str]
"""A title, which may be blank, and a sentence."""


def gold_of(claim: Claim, kb: KnowledgeBase | None) -> list[Gold]:
    fields = {name.casefold(): value for name, value in claim.meta.items()}
    given = next((fields[name] for name in GOLD_FIELDS if fields.get(name)), None)
    return list(dict.fromkeys(_read(given, kb)))


def _read(given: Any, kb: KnowledgeBase | None) -> Iterator[Gold]:
    match given:
        case str():
            yield from (("", given[start:end]) for start, end in sentence_spans(given))
        case {"evidence_label": "NOT_ENOUGH_INFO"}:
            pass
        case {"text": str(text)} | {"evidence": str(text)}:
            yield str(given.get("title") or given.get("article") or ""), text
        case [_, _, str(page), int(number)]:  # FEVER
            yield from _numbered(kb, page, [number])
        case dict():  # SciFact
            for page, rationales in given.items():
                for rationale in rationales if isinstance(rationales, list) else ():
                    if isinstance(rationale, dict):
                        yield from _numbered(kb, page, rationale.get("sentences") or ())
        case list() | tuple():
            for part in given:
                yield from _read(part, kb)


def _numbered(kb: KnowledgeBase | None, page: str, numbers: Sequence[int]) -> Iterator[Gold]:
    if kb is not None and (document := kb.get(page)):
        for number, (start, end) in enumerate(sentence_spans(document.text)):
            if number in numbers:
                yield document.title, document.text[start:end]


def labelled_passages(
    gold: Sequence[Gold], retrieved: Sequence[Candidate], kb: KnowledgeBase
) -> dict[str, bool]:
    """The gold sentences, and as negatives the other sentences of retrieved and gold pages."""
    gold_words = [set(words(text)) for _, text in gold]

    def is_gold(sentence: Candidate, among: Sequence[set[str]] = gold_words) -> bool:
        own = set(words(sentence.text))
        return any(len(own & one) > _SAME_SENTENCE * len(own | one) for one in among)

    passages = {sentence.passage: is_gold(sentence) for sentence in retrieved}
    pages = kb.search_many([f"{title} {text}" for title, text in gold], 1)
    for (title, text), its_words, hits in zip(gold, gold_words, pages, strict=True):
        page = [sentence for hit in hits for sentence in sentences_of(hit)]
        found = next((sentence for sentence in page if is_gold(sentence, [its_words])), None)
        if found is None:
            passages[titled(title, text)] = True
            continue
        nearest = sorted(page, key=lambda sentence: abs(sentence.index - found.index))
        passages |= {s.passage: is_gold(s) for s in nearest[: 1 + _NEGATIVES_A_PAGE]}
    return passages
