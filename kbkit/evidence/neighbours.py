"""Passages that were cut in mid-sentence, completed from the passages on either side."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from kbkit.records import Document
from kbkit.text import wordlists
from kbkit.text.blocks import has_ended
from kbkit.text.labels import CONTINUED
from kbkit.text.sentences import LONGEST_SENTENCE
from kbkit.text.structure import statements

type Lookup = Callable[[str], Document | None]

_MOST_NEIGHBOURS = 100
# Characters read on each side of a cut. Together they stay under the longest sentence.
_REACH = LONGEST_SENTENCE // 2 - 100
# DPR's passages have 100 words, give or take another idea of a space.
_DPR_WORDS = range(98, 103)
# A shorter text that opens in lower case or stops without punctuation is an ordinary note.
_PROSE_WORDS = 40
_NUMBERED = re.compile(r"(?<![0-9])[0-9]{1,18}\Z")
_CHUNK = re.compile(r"#[1-9][0-9]*\Z")
_LOWER_START = re.compile(r"\s*(?:[a-z]+[\s,.;)]|[,;)])")
_CAPITAL_AFTER_STOP = re.compile(r"[.!?][\"”]?\s+[\"“]?[A-Z]")
_SMALL_AFTER_STOP = re.compile(r"[a-z]{5}\. [a-z]")
_ELLIPSES = ("...", "…", "[...]", "[…]")
# How `chunk_texts` opens a chunk that has context. It never cuts a sentence.
_OWN_BLOCK = re.compile(rf"#+ |\| .*\n\|---|\[.* …\]\n|.* \({CONTINUED}\):\n|```")
_ITEM = re.compile(r"\s*+(?:[-*+>]|\d{1,3}[.)]) ")


class Completed(Struct, frozen=True):
    """A document's text, with the rest of its first and last sentences."""

    text: str
    offset: int = 0
    """Where the document's own text starts."""
    cut_start: bool = False
    """The first sentence lacks its start, and so supports nothing. Likewise `cut_end`."""
    cut_end: bool = False


def completed(document: Document, get: Lookup) -> Completed:
    """Join a passage with its neighbours, which `get` finds by id. Most documents need none."""
    text = document.text
    if not text.strip():
        return Completed(text)
    if not _may_have_neighbours(document):
        return Completed(text, 0, _starts_cut(document), _ends_cut(text))
    is_open = _CHUNK.search(document.id) or _size(text) in _DPR_WORDS or not has_ended(text)
    after, cut_end = _rest(document, get) if is_open else ("", _ends_cut(text))
    before, cut_start = _beginning(document, get, is_cut_by_words=bool(after) or cut_end)
    return Completed(f"{before}{text}{after}", len(before), cut_start, cut_end)


def _may_have_neighbours(document: Document) -> bool:
    if _CHUNK.search(document.id):
        return True
    if not document.title or not _NUMBERED.search(document.id):
        return False
    text = document.text
    # Nothing in a passage shows that it was cut before a name, so every short one is looked into.
    return _size(text) < _DPR_WORDS.stop or _starts_cut(document) or _is_unfinished_prose(text)


def _beginning(document: Document, get: Lookup, is_cut_by_words: bool) -> tuple[str, bool]:
    """What the first sentence lacks, with any label before it, and whether it is still cut."""
    before, earliest = "", document
    for count, earliest in enumerate(_neighbours(document, get, -1), 1):
        before = f"{earliest.text} {before}"[-_REACH:]
        found = statements(before + document.text[:_REACH])
        if ends := [each.end for each in found if each.end <= len(before)]:
            return before[ends[-1] :].lstrip(), False
        if len(before) == _REACH or count == _MOST_NEIGHBOURS:
            return "", True
    if not _CHUNK.search(earliest.id):
        return before, _starts_cut(earliest)
    if earliest.id.endswith("#1"):
        return before, False
    is_suspect = bool(before or is_cut_by_words or _LOWER_START.match(earliest.text))
    return before, is_suspect and get(_beside(earliest.id, -1)) is None


def _rest(document: Document, get: Lookup) -> tuple[str, bool]:
    """What the last sentence lacks, and whether it is still cut."""
    own, after = document.text[-_REACH:].rstrip(), ""
    for count, neighbour in enumerate(_neighbours(document, get, 1), 1):
        after = f"{after} {neighbour.text}"[:_REACH]
        found = statements(own + after)
        # Only the start of another sentence shows that this one has ended.
        last = sum(each.start < len(own) for each in found)
        if last < len(found):
            return after[: max(0, found[last - 1].end - len(own)) if last else 0], False
        if len(after) == _REACH or count == _MOST_NEIGHBOURS:
            return "", True
    is_chunk = _CHUNK.search(document.id) is not None
    return after, _ends_cut(own + after) or (is_chunk and _stops_short(own + after))


def _neighbours(document: Document, get: Lookup, step: int) -> Iterator[Document]:
    """The passages to one side, for as long as a sentence could run from each into the next."""
    while (wanted := _beside(document.id, step)) and (other := get(wanted)):
        earlier, later = (document, other)[::step]
        if other.title != document.title or not _could_run_on(earlier, later):
            return
        yield (document := other)


def _beside(passage_id: str, step: int) -> str:
    found = _NUMBERED.search(passage_id)
    if not found or (number := int(found[0]) + step) < (1 if _CHUNK.search(passage_id) else 0):
        return ""
    width = len(found[0]) if found[0].startswith("0") else 1
    return f"{passage_id[: found.start()]}{number:0{width}}"


def _could_run_on(earlier: Document, later: Document) -> bool:
    last_line = earlier.text.rpartition("\n")[2]
    if _OWN_BLOCK.match(later.text) or (_ITEM.match(last_line) and _ITEM.match(later.text)):
        return False
    size, goes_on = len(earlier.text.split()), bool(_LOWER_START.match(later.text))
    if _CHUNK.search(earlier.id):
        # Where words were counted, only a document's last chunk is shorter than the rest.
        return size >= len(later.text.split()) and not last_line.endswith("|")
    if size in _DPR_WORDS or _stops_short(earlier.text):
        return True
    is_sentence = _CAPITAL_AFTER_STOP.search(earlier.text) or (
        goes_on and earlier.text[:1].isupper()
    )
    return bool(is_sentence) and not has_ended(last_line)


def _starts_cut(document: Document) -> bool:
    text = document.text
    if text.startswith(_ELLIPSES):
        return True
    opening = _LOWER_START.match(text)
    return bool(opening and not document.title.startswith(opening[0].strip()) and _is_prose(text))


def _ends_cut(text: str) -> bool:
    if text.rstrip().endswith(_ELLIPSES):
        return True
    return _is_unfinished_prose(text) and (_stops_short(text) or _size(text) in _DPR_WORDS)


def _stops_short(text: str) -> bool:
    last = text[-40:].split() or [""]
    return last[-1].endswith(",") or last[-1] in wordlists.UNFINISHED


def _is_unfinished_prose(text: str) -> bool:
    last_line = text.rstrip().rpartition("\n")[2]
    is_listed = _ITEM.match(last_line) or last_line.endswith("|")
    return not has_ended(last_line) and not is_listed and _is_prose(text)


def _is_prose(text: str) -> bool:
    """Whether a text is long enough, and regular enough, for its capitals and stops to count."""
    opening = text[:_REACH]
    is_regular = _CAPITAL_AFTER_STOP.search(opening) and not _SMALL_AFTER_STOP.search(opening)
    return bool(is_regular) and _size(text) >= _PROSE_WORDS


def _size(text: str) -> int:
    """The number of words, counted no further than matters here."""
    return len(text.split(maxsplit=_DPR_WORDS.stop))
