"""Labelled claims to the pairs that the verifier reads, each with the labels that are right."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from kbkit.bases.opening import KnowledgeBase
from kbkit.claims.sources import sources_of
from kbkit.evidence.gold import gold_of
from kbkit.records import Claim, Label
from kbkit.text.spelling import as_sentence
from kbkit.verification.training.premises import premise

_HITS = 3
_RETRIEVED_WORDS = 120
_NEAR_MISS_WORDS = 60


class Example(NamedTuple):
    premise: str
    hypothesis: str
    labels: tuple[Label, ...]
    """Any of these is right."""


def is_held_out(claim: str) -> bool:
    """A tenth of all claims, and the same tenth in whichever set or order they come."""
    return zlib.crc32(claim.encode()) % 10 == 0


def examples_of(claim: Claim, kb: KnowledgeBase | None) -> list[Example]:
    """From its own sources, or else its gold evidence, or else what a search finds."""
    if claim.unsupported:
        labels: tuple[Label, ...] = (Label.REFUTED, Label.NOT_ENOUGH_INFO)
    elif claim.label:
        labels = (claim.label,)
    else:
        return []
    pairs = _premises(claim, labels, kb)
    return [Example(text, as_sentence(claim.text), right) for text, right in pairs if text]


def _premises(
    claim: Claim, labels: tuple[Label, ...], kb: KnowledgeBase | None
) -> Iterator[tuple[str, tuple[Label, ...]]]:
    if sources := [(each.title, each.text) for each in sources_of(claim) or ()]:
        yield premise(claim.text, sources), labels
        return
    if gold := gold_of(claim, kb):
        yield premise(claim.text, gold), labels
    found = (
        [(hit.title, hit.text) for hit in kb.search(claim.text, _HITS)] if kb is not None else []
    )
    if not gold:
        yield premise(claim.text, found, _RETRIEVED_WORDS), labels
        return
    # Nobody has said that another document is no evidence, only that it cannot show the opposite.
    others = [
        (title, text)
        for title, text in found
        if not any((title and title == its_title) or words in text for its_title, words in gold)
    ]
    near_miss = premise(claim.text, others[:1], _NEAR_MISS_WORDS)
    yield near_miss, tuple(dict.fromkeys((*labels, Label.NOT_ENOUGH_INFO)))
