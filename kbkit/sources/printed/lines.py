"""Spans into rows, and lines into running text with its broken words mended."""

import re
from collections.abc import Iterable
from functools import cache
from operator import attrgetter

from kbkit.sources.printed.spans import Span

_BREAK = "\ufffe"
_AT_BREAK = re.compile(rf"{_BREAK}([^\W\d]*)")
_LAST_WORD = re.compile(r"(?<![^\W\d])[^\W\d]*\Z")
_SUSPENDED = re.compile(r"(?:and|or|to|und|oder) ")
# These follow a name, as in "Leeds-based". Any other word after one is the rest of that name.
_AFTER_NAME = re.compile(r"\w+(?:ed|ing)|born|wide|style|like|free|run|made|built|area|era|\w{8,}")
_FIRST_PARTS = {"well", "self", "ill", "half"}  # The dictionary also has "wellknown".
_PUNCTUATION = ".,;:!?()“”\"'’"


def rows_of(spans: Iterable[Span]) -> list[list[Span]]:
    """From top to bottom, and each from left to right."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=attrgetter("baseline"), reverse=True):
        if rows and rows[-1][0].baseline - span.baseline < 0.45 * span.size:
            rows[-1].append(span)
        else:
            rows.append([span])
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def joined_lines(lines: Iterable[str]) -> str:
    """One line, in which a hyphen that ended a line is left for `mended` to judge."""
    parts = []
    for line in lines:
        last = line[-1]
        if last == "\xad":
            parts.append(line[:-1])
        elif last in f"-‐{_BREAK}" and line[-2:-1].strip():
            parts.append(line[:-1] + _BREAK)
        elif "\u3000" <= last <= "\u9fff":  # Chinese and Japanese have no spaces.
            parts.append(line)
        else:
            parts.append(line if last in "–—" and line[-2:-1].strip() else line + " ")
    return "".join(parts).rstrip()


def mended(text: str) -> str:
    """The hyphen of "cross-border" is the writer's, and that of "improve-ment" the typesetter's."""
    if _BREAK not in text:
        return text

    @cache
    def words() -> set[str]:
        return {word.strip(_PUNCTUATION) for word in set(text.lower().split())}

    def rest(found: re.Match[str]) -> str:
        before = text[max(found.start() - 40, 0) : found.start()]
        start, end = last[0] if (last := _LAST_WORD.search(before)) else "", found[1]
        if start and f"{start}{end}".lower() in words() and end:
            return end
        if _SUSPENDED.match(text, found.start(1)) and not _is_known(start + end):
            return f"- {end}"
        is_broken = start and end and f"{start}-{end}".lower() not in words()
        return end if is_broken and _is_one_word(start, end, before) else f"-{end}"

    return _AT_BREAK.sub(rest, text)


def _is_one_word(start: str, end: str, before: str) -> bool:
    if end[0].isupper() or start.isupper():
        return start.isupper() and end.isupper() and _is_known((start + end).lower())
    if start.lower() in _FIRST_PARTS and len(end) > 3 and _is_known(end):
        return False
    if _is_known(start + end):
        return True
    opens_sentence = before.removesuffix(start).rstrip(" ")[-1:] in ("", ".", "\n")
    if start[0].isupper() and not opens_sentence and not _AFTER_NAME.fullmatch(end):
        return True
    return not (_is_known(end) and (_is_known(start) or (start[0].isupper() and len(end) > 3)))


def _is_known(word: str) -> bool:
    from simplemma import is_known

    return bool(word) and is_known(word, "en")
