"""A page's main text: the blocks that Trafilatura found, and those that belong with them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable
from itertools import groupby

from kbkit.sources.pages.flow import Block
from kbkit.sources.xml_records import Element

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"[.!?。…][\"”’“»)\ufdd0\ufdd1\d]*\Z")
_ASIDE_TAGS = {"nav", "aside", "footer", "form", "figcaption", "noscript", "dialog", "button"}
_ASIDE_NAMES = re.compile(
    r"comment|related|share|social|newsletter|promo|advert|sponsor|cookie|consent|caption|credit"
    r"|author|byline|subscri|paywall|sidebar|widget|footer|meta\b|banner|modal|popup|recommend",
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"standfirst|\blead|\blede|\bde(?:c?k)\b|intro|sub-?(?:title|head)|summary", re.I
)
_PROSE = 60
_MOSTLY = 0.5
_LEAD_BLOCKS = 12


def main_blocks(found: list[Block], extracted: str) -> list[Block]:
    kept = _matches(found, extracted)
    prose = [b for b, is_kept in zip(found, kept, strict=True) if is_kept and _is_prose(b)]
    if not prose:
        return [b for b, is_kept in zip(found, kept, strict=True) if is_kept]
    body = _Body(prose)
    copies = Counter(block.words for block in found)
    for at, block in enumerate(found):
        if kept[at]:
            # A menu's entry may have the words of a heading.
            is_only = copies[block.words] == 1 and block.linked < _MOSTLY
            kept[at] = is_only or len(block.words) >= _PROSE or body.may_hold(block)
        else:
            kept[at] = body.continues_in(block)
    _add_lead(found, kept, body)
    _add_structure(found, kept, body)
    return [block for block, is_kept in zip(found, kept, strict=True) if is_kept]


def _matches(found: list[Block], extracted: str) -> list[bool]:
    """Trafilatura cuts lines elsewhere and drops bits of them, so most of the words suffice."""
    lines = [words for line in re.split(r"[\n|]", extracted) if (words := _words(line))]
    whole = {"".join(words) for words in lines}
    # Its own numbers stand before the items of a list.
    whole |= {"".join(words[1:]) for words in lines if words[0].isdigit()}
    running = [word for words in lines for word in words]
    triples = set(zip(running, running[1:], running[2:], strict=False))
    seen: set[str] = set()

    def is_found(block: Block) -> bool:
        words = _words(block.words)
        key = "".join(words)
        if len(key) >= _PROSE:
            if key in seen and key not in repeated:
                return False
            seen.add(key)
        if key and key in whole:
            return True
        own = list(zip(words, words[1:], words[2:], strict=False))
        share = 0.7 if len(own) > 5 else 0.99
        return sum(map(triples.__contains__, own)) > share * len(own) and block.linked < 0.9

    keys = sorted("".join(words) for words in lines)
    repeated = {key for key, copies in groupby(keys) if len(list(copies)) > 1}
    return [is_found(block) for block in found]


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).replace("\xad", ""))


def _is_prose(block: Block) -> bool:
    return len(block.words) >= _PROSE and block.linked < _MOSTLY and block.kind != "heading"


class _Body:
    """Where the paragraphs that were found lie in the page."""

    def __init__(self, prose: list[Block]) -> None:
        self._ancestors: set[Element] = set()
        for block in prose:
            element: Element | None = block.element
            while element is not None and element not in self._ancestors:
                self._ancestors.add(element)
                element = element.getparent()
        self._parents = {block.element.getparent() for block in prose}
        self._styles = {_style(block.element) for block in prose}
        first = prose[0].element
        self._article = next(first.iterancestors("article", "main"), None)
        self._asides: dict[Element, bool] = {}

    def may_hold(self, block: Block) -> bool:
        is_near = any(each in self._parents for each in _upward(block.element, 3))
        return is_near or (block.linked < _MOSTLY and not self.is_aside(block.element))

    def continues_in(self, block: Block) -> bool:
        """Whether it is a sentence set as the body is, in another container of the same kind."""
        return (
            block.linked < _MOSTLY
            and bool(_SENTENCE_END.search(block.words[-12:]))
            and block.element.getparent() not in self._parents
            and _style(block.element) in self._styles
            and self._article in (None, next(block.element.iterancestors("article", "main"), None))
            and not self.is_aside(block.element)
        )

    def is_beside(self, block: Block) -> bool:
        is_near = any(each in self._parents for each in _upward(block.element, 4))
        return is_near and not self.is_aside(block.element)

    def is_aside(self, element: Element | None) -> bool:
        if element is None or element in self._ancestors:
            return False
        if element not in self._asides:
            self._asides[element] = (
                element.tag in _ASIDE_TAGS
                or bool(_ASIDE_NAMES.search(_names(element)))
                or self.is_aside(element.getparent())
            )
        return self._asides[element]


def _upward(element: Element, count: int) -> list[Element]:
    return [each for each, _ in zip(element.iterancestors(), range(count), strict=False)]


def _names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('itemprop', '')}"


def _style(element: Element) -> Hashable:
    return tuple((each.tag, each.get("class")) for each in (element, *_upward(element, 2)))


def _add_lead(found: list[Block], kept: list[bool], body: _Body) -> None:
    """The sentences between the headline and the body."""
    first = next((at for at, b in enumerate(found) if kept[at] and _is_prose(b)), 0)
    above = range(first - 1, max(first - _LEAD_BLOCKS * 3, -1), -1)
    headline = next((at for at in above if found[at].element.tag == "h1"), first)
    for at in range(headline + 1, min(first, headline + _LEAD_BLOCKS)):
        block = found[at]
        is_named = any(_LEAD.search(_names(e)) for e in (block.element, *_upward(block.element, 1)))
        is_sentence = _SENTENCE_END.search(block.words[-12:]) and block.element.tag != "div"
        if block.linked < _MOSTLY and len(block.words) > 20 and (is_named or is_sentence):
            kept[at] |= not body.is_aside(block.element)


def _add_structure(found: list[Block], kept: list[bool], body: _Body) -> None:
    """Lists and tables that go on from the text, and the headings and lead-ins above it."""
    for at in range(1, len(found)):
        block, above = found[at], found[at - 1]
        if kept[at] or not kept[at - 1]:
            continue
        if block.kind in ("item", "table") or above.words.endswith("?"):
            goes_on = above.kind == block.kind == "item" or above.words.endswith(":")
            is_plain = block.linked < _MOSTLY and not body.is_aside(block.element)
            kept[at] = is_plain and (goes_on or body.is_beside(block))
    for at in reversed(range(len(found) - 1)):
        block, below = found[at], found[at + 1]
        if kept[at] or not kept[at + 1] or block.linked >= _MOSTLY:
            continue
        leads_in = block.kind == "heading" or block.words.endswith((":", "?"))
        leads_in &= " " in block.words or block.kind == "heading" or below.kind != "paragraph"
        if leads_in or block.kind == below.kind == "item":
            kept[at] = not body.is_aside(block.element)
