"""Sentence boundaries, as offsets into the text, so that every quotation is verbatim."""

import re
from collections.abc import Iterator

import sentencex

type Span = tuple[int, int]

# sentencex takes quadratic time on a long paragraph, so it sees this many characters at a time.
_WINDOW = 4000
_PARAGRAPH = re.compile(r"\S(?:[^\n]+|\n(?![^\S\n]*\n))*+")
_SINGLE_QUOTE = re.compile("[‘’‚‛]")
_DOUBLE_QUOTE = re.compile("[“”„‟«»]")


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends, without the space around it."""
    return [
        span for paragraph in _PARAGRAPH.finditer(text) for span in _split(text, *paragraph.span())
    ]


def _split(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = min(end, start + _WINDOW)
        found = sentencex.get_sentence_boundaries("en", text[start:stop])
        cuts = [start + sentence["end_index"] for sentence in found[:-1]]
        # A window's last sentence may go on past it, and is then read again with the next one.
        if stop == end:
            cuts.append(end)
        elif not cuts or cuts[-1] == start:
            cuts = [text.rfind(" ", start + 1, stop) + 1 or stop]
        for cut in cuts:
            sentence = text[start:cut]
            if trimmed := sentence.strip():
                first = cut - len(sentence.lstrip())
                yield first, first + len(trimmed)
            start = cut


def plain(text: str) -> str:
    """The text with one style of spacing and of quotes."""
    return _SINGLE_QUOTE.sub("'", _DOUBLE_QUOTE.sub('"', " ".join(text.split())))
