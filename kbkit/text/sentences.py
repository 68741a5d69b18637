"""Sentence boundaries, as offsets into the text, so that every quotation is verbatim."""

import re
from collections.abc import Iterator

import sentencex

from kbkit.text import wordlists

type Span = tuple[int, int]

# sentencex takes quadratic time on a long paragraph, so it sees this many characters at a time.
# Text that runs on for longer is cut at a space.
LONGEST_SENTENCE = 4000
# sentencex never cuts between quotation marks, so a stray one joins sentences into one this long.
_SUSPECT_LENGTH = 700
_LONGEST_ABBREVIATION = 7
_PLAIN_END = re.compile(r"(?<!\b[A-Z])[.!?][\"'”’)\]]{0,2}\s+(?=[\"'“‘]?[A-Z])")
# A full stop with no space after it, where no dotted name could be: "(p<0.05).Results:".
_GLUED_END = re.compile(r"(?<=[)%\]”].)[A-Z][a-z]|[A-Z][a-z]++:")
# sentencex takes this for the abbreviation of "number".
_ANSWER_NO = re.compile(r"\b[Nn]o\. (?=[A-Z][a-z])")
_PARAGRAPH = re.compile(r"\S(?:[^\n]+|\n(?![^\S\n]*\n))*+")
_NEXT_WORD = re.compile(r"[\"'“‘(\[*_]*+(\w*+)")
_CLOSING_MARKS = re.compile(r"[*_\"'”’)\]]{1,4}(?:\s+|$)")
_SINGLE_QUOTE = re.compile("[‘’‚‛]")
_DOUBLE_QUOTE = re.compile("[“”„‟«»]")
_SHORTENED = wordlists.TITLES | wordlists.ABBREVIATIONS | wordlists.BEFORE_NUMBERS


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends, without the space around it."""
    paragraphs = _PARAGRAPH.finditer(text)
    return [span for paragraph in paragraphs for span in split_paragraph(text, *paragraph.span())]


def split_paragraph(text: str, start: int, end: int) -> Iterator[Span]:
    """The sentences of a stretch with no blank line in it."""
    while start < end:
        stop = min(end, start + LONGEST_SENTENCE)
        window = text[start:stop]
        cuts = _cuts(window)
        # A window's last sentence may go on past it, and is then read again with the next one.
        if stop == end:
            cuts.append(len(window))
        elif not cuts:
            cuts = [window.rfind(" ", 1) + 1 or len(window)]
        first = 0
        for cut in cuts:
            sentence = window[first:cut]
            if trimmed := sentence.strip():
                first = start + cut - len(sentence.lstrip())
                yield first, first + len(trimmed)
            first = cut
        start += first


def _cuts(text: str) -> list[int]:
    """Where each sentence but the first starts."""
    cuts, first = [], 0
    for cut in _proposed_cuts(text)[:-1]:
        if not text[cut - 1].isspace():
            if marks := _CLOSING_MARKS.match(text, cut):
                cut = marks.end()
            elif text.endswith((' "', "“"), 0, cut) and text[cut : cut + 1].isalnum():
                cut -= 1  # The mark opens the next sentence.
        if first < cut < len(text) and _ends_sentence(text, first, cut):
            cuts.append(first := cut)
    if "No. " in text or " no. " in text:
        return sorted(cuts + [each.end() for each in _ANSWER_NO.finditer(text)])
    return cuts


def _proposed_cuts(text: str) -> list[int]:
    cuts: list[int] = []
    first = 0
    for sentence in sentencex.get_sentence_boundaries("en", text):
        cut = sentence["end_index"]
        if cut - first > _SUSPECT_LENGTH:
            cuts += (each.end() for each in _PLAIN_END.finditer(text, first, cut))
        cuts.append(first := cut)
    if "No. " in text or " no. " in text:
        return sorted(cuts + [each.end() for each in _ANSWER_NO.finditer(text)])
    return cuts


def _ends_sentence(text: str, first: int, cut: int) -> bool:
    """Whether the punctuation before `cut` is no part of an abbreviation or a dotted name."""
    if text[cut - 1] in ".?!" and text[cut] != "“":
        return (
            _GLUED_END.match(text, cut) is not None or _next_word(text, cut) in wordlists.STARTERS
        )
    last = text[max(first, cut - 16) : cut].rstrip().rpartition(" ")[2].rpartition("\n")[2]
    if last[-1:] != "." or last == ".":
        return True
    word = last[:-1].lstrip("\"'“‘([*_~")
    if word in _SHORTENED or word.lower() in _SHORTENED:
        following = _next_word(text, cut)
        if word.lower() in wordlists.BEFORE_NUMBERS and following[:1].isdigit():
            return False
        if word in wordlists.TITLES or word.lower() in wordlists.ABBREVIATIONS:
            return following in wordlists.STARTERS
    # Where sentences open with a capital, a small letter shows an abbreviation that is not listed.
    if text[cut].islower() and text[first].isupper():
        following = _next_word(text, cut)
        return len(word) > _LONGEST_ABBREVIATION or not (
            following.isalpha() and following.islower()
        )
    return True


def _next_word(text: str, at: int) -> str:
    found = _NEXT_WORD.match(text, at)
    return found[1] if found else ""


def plain(text: str) -> str:
    """The text with one style of spacing and of quotes."""
    return _SINGLE_QUOTE.sub("'", _DOUBLE_QUOTE.sub('"', " ".join(text.split())))
