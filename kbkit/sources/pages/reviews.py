"""A fact-check's page repeats the claim that it rates. Its ClaimReview markup has the finding."""

import json
import re
from collections.abc import Iterator
from typing import Any, cast

from kbkit.records import Label
from kbkit.sources.claim_reviews import ClaimReview, claim_reviews
from kbkit.sources.layouts.claimreview import finding
from kbkit.sources.pages.tree import text_of
from kbkit.sources.xml_records import Element
from kbkit.text.sentences import sentence_spans

_LINE = re.compile(r"^( *(?:#+ |- |[0-9]+\. )?)(.+)$", re.MULTILINE)
_CELL = re.compile(r"(?<=\| )[^|]+(?= \|)")
_LABEL = re.compile(r"\A[^:.]{1,40}: ")
_WORD = re.compile(r"\w+")
_FILLERS = {"a", "an", "the", "that", "is", "are", "was", "were", "has", "have", "its", "says"}
_RATING = ("alternateName", "name", "ratingValue", "bestRating", "worstRating")
_REVIEWS = 200


def reviews_in(tree: Element) -> list[ClaimReview]:
    records = [*_linked_data(tree), *_microdata(tree)][:_REVIEWS]
    return [review for each in records for review in claim_reviews(each) or () if review.claim]


def with_findings(title: str, text: str, reviews: list[ClaimReview]) -> tuple[str, str]:
    """The finding takes the place of each bare statement of a claim that was not upheld."""
    findings = {
        _key(sentence): finding(sentence, review.label)
        for review in reviews
        if review.label is not Label.SUPPORTED
        for sentence in _sentences(review.claim)
        if not sentence.endswith("?") and _key(sentence)
    }

    def reworded(prose: str) -> str:
        parts: list[str] = []
        done = 0
        for start, end in sentence_spans(prose):
            sentence = prose[start:end]
            found = findings.get(_key(sentence)) or findings.get(_key(_LABEL.sub("", sentence)))
            if found and not sentence.endswith("?"):
                parts, done = [*parts, prose[done:start], found], end
        return "".join([*parts, prose[done:]])

    def line(found: re.Match[str]) -> str:
        if found[2].startswith("|"):
            return _CELL.sub(lambda cell: reworded(cell[0]), found[0])
        return found[1] + reworded(found[2])

    text = _LINE.sub(line, text)
    stated = dict.fromkeys(finding(review.claim, review.label) for review in reviews)
    return reworded(title), "\n\n".join(
        [*(each for each in stated if each not in text), text]
    ).strip()


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _key(sentence: str) -> tuple[str, ...]:
    return tuple(word for word in _WORD.findall(sentence.casefold()) if word not in _FILLERS)


def _linked_data(tree: Element) -> Iterator[dict[str, Any]]:
    for script in tree.iter("script"):
        if "ld+json" in script.get("type", "") and "claimReviewed" in (text := script.text or ""):
            try:
                # Pages leave raw line breaks in their strings.
                pending = [json.loads(text, strict=False)]
            except ValueError, RecursionError:
                continue
            for node in pending:
                if isinstance(node, dict) and "claimReviewed" in node:
                    yield node
                elif isinstance(node, dict | list):
                    pending += node.values() if isinstance(node, dict) else node


def _microdata(tree: Element) -> Iterator[dict[str, Any]]:
    def value(scope: Element, path: str) -> str:
        found = scope.find(path)
        return "" if found is None else found.get("content") or text_of(found)

    scopes = cast(list[Element], tree.xpath("//*[contains(@itemtype, '/ClaimReview')]"))
    for scope in scopes[:_REVIEWS]:
        rating = ".//*[@itemprop='reviewRating']//*[@itemprop='{}']"
        yield {
            "claimReviewed": value(scope, ".//*[@itemprop='claimReviewed']"),
            "reviewRating": {name: value(scope, rating.format(name)) for name in _RATING},
        }
