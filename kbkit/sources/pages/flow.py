"""A page's blocks, and how running text is gathered into them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from kbkit.sources import blocks
from kbkit.sources.xml_records import Element

BREAK = "\0"
# A line break before a small letter lies inside a sentence.
_NEW_LINE = re.compile(r"\0(?:\s*+\0[\s\0]*+|(?!\s*+[a-zß-ÿ]))")


@dataclass(slots=True)
class Block:
    kind: Literal["paragraph", "heading", "item", "table"]
    words: str
    """The text without the marks of structure."""
    element: Element
    linked: float = 0
    """The share of the text that lies in links."""
    is_bold: bool = False
    written: str = ""

    def __str__(self) -> str:
        if self.is_bold and not self.written and blocks.is_title(self.words):
            return blocks.heading(6, self.words)
        return self.written or blocks.paragraph(self.words)


@dataclass(slots=True)
class Flow:
    """The blocks of one container so far, and the text of the one under way."""

    owner: Element
    depth: int
    done: list[Block] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    linked: int = 0
    bold: int = 0

    def add(self, text: str, is_link: bool, is_bold: bool) -> None:
        self.parts.append(text)
        if is_link or is_bold:
            length = len("".join(text.split()))
            self.linked += length * is_link
            self.bold += length * is_bold

    def close(self) -> None:
        text = "".join(self.parts)
        if text and not text.isspace():
            linked, is_bold = 0.0, False
            if self.linked or self.bold:
                length = len("".join(text.split())) - text.count(BREAK) or 1
                linked, is_bold = self.linked / length, self.bold >= length
            text = text.replace("\xad", "").replace("\u200b", "")  # They only let a line break.
            for line in _NEW_LINE.split(text) if BREAK in text else [text]:
                if words := " ".join(line.replace(BREAK, " ").split()):
                    self.done.append(Block("paragraph", words, self.owner, linked, is_bold))
        self.parts, self.linked, self.bold = [], 0, 0
