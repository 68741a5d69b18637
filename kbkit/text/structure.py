"""A text's statements, each with the headings, lead-in, header and speaker that give it meaning."""

from itertools import zip_longest

from msgspec import Struct

from kbkit.text import wordlists
from kbkit.text.blocks import UNMARKED_HEADING, Block, Kind, blocks, has_ended
from kbkit.text.inline import without_markup
from kbkit.text.labels import WITHOUT_COLON, Label, Labels, Role
from kbkit.text.sentences import split_paragraph
from kbkit.text.unmarked import find_unmarked

__all__ = ["Kind", "Statement", "joined", "shared_headings", "statements", "stretches"]

# Items nested deeper than this count as being at this depth, which bounds a lead-in's length.
_DEEPEST_ITEM = 8
_SHORT_CAPTION = 120
_BARE_LEAD_IN = 30
_LISTED = (Kind.ITEM, Kind.ROW)
_CLOSERS = "\"'”’)]*_ "


class Statement(Struct, frozen=True, gc=False):
    """A sentence, a sentence of a list item, or a table row: `text[start:end]`, verbatim."""

    start: int
    end: int
    kind: Kind = Kind.SENTENCE
    block: int = 0
    """The number of its paragraph, list or table."""
    headings: tuple[str, ...] = ()
    lead_in: str = ""
    """The question that it answers, a label such as Myth, a caption or lead-in, parent items."""
    header: tuple[str, ...] = ()
    speaker: str = ""
    is_question: bool = False


def statements(text: str) -> list[Statement]:
    """The statements of Markdown or plain text, in order. A heading over nothing is one too."""
    return stretches(text, 0)


def stretches(text: str, words: int) -> list[Statement]:
    """The statements, but a plain paragraph of up to `words` words is one, which saves time."""
    reader, found = _Reader(text), blocks(text)
    find_unmarked(text, found)
    for block, below in zip_longest(found, found[1:]):
        # The last sentence above a list or table may be its lead-in.
        is_plain = words and block.kind is Kind.SENTENCE and not (below and below.kind in _LISTED)
        reader.unsplit_words = words if is_plain else 0
        reader.read(block)
    reader.close_headings(0)
    return reader.found


def joined(*pieces: str) -> str:
    """Pieces of context on one line, with a colon after each that has no punctuation of its own."""
    *leading, last = [piece for piece in pieces if piece] or [""]
    ends = (".", ":", "?", "!")
    return " ".join([*(p if p.rstrip(_CLOSERS).endswith(ends) else f"{p}:" for p in leading), last])


def shared_headings(one: Statement, other: Statement) -> int:
    """How many headings, from the top, two statements have in common."""
    pairs = list(zip(one.headings, other.headings, strict=False))
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(pairs))


class _Reader:
    """The context in force as blocks are read from top to bottom."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.labels = Labels(text)
        self.found: list[Statement] = []
        self.number, self.unsplit_words = -1, 0
        self.previous = Kind.HEADING
        self.open_headings: list[tuple[Block, int]] = []
        self.headings: tuple[str, ...] = ()
        self.speaker = self.question = self.label = self.caption = ""
        self.speaker_stays = self.question_stays = False
        self.items: list[tuple[int, str]] = []
        """The indent of each open list level, and the lead-in of its items."""
        self.item_start = 0

    def read(self, block: Block) -> None:
        if block.kind is Kind.SENTENCE:
            self._paragraph(block)
        elif block.kind is Kind.LEAD_IN:
            self.question, self.label = "", ""
            self.caption = self._words(block.start, block.end)
        elif block.kind is Kind.HEADING:
            self._heading(block)
        elif block.kind is Kind.ROW:
            self._row(block)
        elif block.kind is Kind.ITEM:
            self._item(block)
        else:
            self._paragraph(block)
        self.previous = block.kind

    def close_headings(self, level: int) -> None:
        while self.open_headings and self.open_headings[-1][0].level >= level:
            block, count = self.open_headings.pop()
            self.headings = self.headings[:-1]
            if count == len(self.found):
                self.number += 1
                place = block.start, block.end, Kind.HEADING, self.number, self.headings
                self.found.append(Statement(*place, is_question=self._asks(*place[:2])))

    def _heading(self, block: Block) -> None:
        is_unmarked = block.level == UNMARKED_HEADING
        if is_unmarked and (self._asks(block.start, block.end) or self._label_of(block)):
            self._paragraph(Block(Kind.SENTENCE, block.start, block.end))
            self.question_stays = bool(self.question)
            return
        self.close_headings(block.level)
        self.open_headings.append((block, len(self.found)))
        self.headings += (self._words(block.start, block.end),)
        self.question = self.label = self.caption = ""
        self.items = []
        # A short line in a transcript, such as APPLAUSE, does not end the turn.
        if not (is_unmarked and self.speaker_stays):
            self.speaker = ""

    def _label_of(self, block: Block) -> Label | None:
        label = self.labels.at(block.start, block.end)
        return label if label and label.role is not Role.SECTION else None

    def _row(self, block: Block) -> None:
        if block.opens:
            self.items = [(0, self._open_list())]
        place = block.start, block.end, Kind.ROW, self.number, self.headings
        self.found.append(Statement(*place, self.items[0][1], block.header, self.speaker))

    def _item(self, block: Block) -> None:
        if self.previous is not Kind.ITEM:
            is_led, lead_in = bool(self.caption), self._open_list()
            # A numbered list goes on after the paragraphs that discuss an item.
            if block.number > 1 and self.items and not is_led:
                lead_in = self.items[0][1]
            self.items = [(block.level, lead_in)]
        elif block.level > self.items[-1][0] and len(self.items) < _DEEPEST_ITEM:
            parent = self.found[self.item_start :]
            words = self._words(parent[0].start, parent[-1].end) if parent else ""
            if len(words) > 2 * _SHORT_CAPTION:
                words = self._words(parent[-1].start, parent[-1].end)
            self.items.append((block.level, joined(self.items[-1][1], self.label, words)))
        while len(self.items) > 1 and block.level <= self.items[-2][0]:
            self.items.pop()
        if block.opens:
            self.item_start, self.label, self.question = len(self.found), "", ""
        self._sentences(block, self.items[-1][1])

    def _open_list(self) -> str:
        """Start a list or table, and return its lead-in."""
        self.number += 1
        caption = self.caption
        if not caption and self.previous is Kind.SENTENCE and self.found:
            last = self.found[-1]
            words = self._words(last.start, last.end)
            is_pointer = not wordlists.POINTERS.isdisjoint(words.lower().rstrip(".").split())
            is_above = last.block == self.number - 1 and not last.is_question
            is_caption = len(words) <= _SHORT_CAPTION or not has_ended(words)
            if is_above and (is_pointer or is_caption):
                caption = self._lead_in()
        lead_in = joined(self.question, self.label, caption)
        self.label = self.caption = ""
        return lead_in

    def _paragraph(self, block: Block) -> None:
        self.number += 1
        # A question or lead-in that ends a paragraph holds for the next one.
        if self.question and not self.question_stays and not self.found[-1].is_question:
            self.question = ""
        if not self.speaker_stays and not self.caption:
            self.speaker = ""
        caption = self.caption and joined(self.label, self.caption)
        self.label = self.caption = ""
        self._sentences(block, caption)
        ending = self.text[max(block.start, block.end - 3) : block.end].rstrip("*_")
        if ending[-1:] == ":" and self.found and (last := self.found[-1]).end == block.end:
            is_furniture = self.text[last.start : last.end - 1].lower() in wordlists.PAGE_FURNITURE
            self.caption = "" if is_furniture else self._lead_in()

    def _lead_in(self) -> str:
        """The last sentence, with the one before it if it is as short as "Here they are:"."""
        first, last = self.found[-2:][0], self.found[-1]
        is_pair = first.block == last.block and first.lead_in == last.lead_in
        is_bare = is_pair and last.end - last.start < _BARE_LEAD_IN and not first.is_question
        is_bare = is_bare and self.text[first.end : last.start].isspace()
        return self._words((first if is_bare else last).start, last.end)

    def _sentences(self, block: Block, lead_in: str) -> None:
        text, kind = self.text, block.kind
        if kind is Kind.CODE:
            self.found.append(Statement(block.start, block.end, kind, self.number, self.headings))
            return
        content = text[block.start : block.end]
        has_label, has_question = ":" in content or WITHOUT_COLON.match(content), "?" in content
        if not (has_label or has_question or self.question or self.label):
            context = kind, self.number, self.headings, lead_in, (), self.speaker
            whole = block.start, block.end
            fits = self.unsplit_words and len(content.split()) <= self.unsplit_words
            for start, end in [whole] if fits else split_paragraph(text, *whole):
                self.found.append(Statement(start, end, *context))
            return
        is_brief, topic = False, ""
        for start, end in split_paragraph(text, block.start, block.end):
            opens, asks = start == block.start, has_question and self._asks(start, end)
            if label := self.labels.at(start, end) if has_label else None:
                asks = asks or label.role is Role.QUESTION
                start = self._take(label, start, block.end)
                topic = ""
                lead_in = lead_in if kind is Kind.ITEM or label.role is Role.SECTION else ""
                if start == end:
                    continue
            if asks:
                self.question = ""
            own = lead_in
            if self.question or self.label or topic:
                pieces = (lead_in, self.question) if kind is Kind.ITEM else (self.question, lead_in)
                own = joined(*pieces, self.label, topic)
            place = start, end, kind, self.number, self.headings
            self.found.append(Statement(*place, own, (), self.speaker, asks))
            if has_label and not label and opens:
                topic = self.labels.topic_at(start, end)
            if asks:
                # A question in the middle of a paragraph is answered by the next sentence alone.
                self.question, is_brief = self._words(start, end), not opens
                self.question_stays = bool(label and label.role is Role.QUESTION)
            elif is_brief:
                self.question, is_brief = "", False

    def _take(self, label: Label, start: int, block_end: int) -> int:
        """Put a label in force. Returns where the sentence's own words start."""
        self.label = label.name if label.role is Role.STANDING else ""
        if label.role is Role.SECTION:
            return start
        if label.role in (Role.SPEAKER, Role.REMARK):
            self.speaker, self.speaker_stays = label.name, label.role is Role.SPEAKER
        if label.end == block_end and label.role is Role.STANDING:
            self.caption, self.label = self.label, ""
        return label.end

    def _asks(self, start: int, end: int) -> bool:
        return self.text[max(start, end - 4) : end].rstrip("*_ ").endswith(("?", "?!", "？"))

    def _words(self, start: int, end: int) -> str:
        return without_markup(self.text[start:end])
