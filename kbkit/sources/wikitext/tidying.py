"""The last touches to a paragraph or a cell, once its markup is gone."""

import re

from kbkit.sources.markup import unescaped
from kbkit.sources.wikitext.calls import BREAK

# What a sentence is left with when a pronunciation or a note goes from its brackets.
_EMPTIED = re.compile(r"\((?:[,; ]*+\)|[,; ]++)")
_SPACE_BEFORE_STOP = re.compile(r" (?=[ ,.;)])(?<!  ) *+(?=[,.;)](?:\s|$))")
_GOES_ON = re.compile(r"[(\[a-z]")


def tidied(text: str) -> str:
    """Spacing is only settled by the block that the text goes into."""
    text = text.replace(BREAK, " ")
    if "(" in text:
        text = _EMPTIED.sub(lambda match: "" if match[0][-1] == ")" else "(", text)
    return unescaped(_SPACE_BEFORE_STOP.sub("", text)).strip()


def tidied_cell(text: str) -> str:
    """A cell's lines often list things, and two numbers must not run together."""
    if BREAK not in text:
        return tidied(text)
    parts: list[str] = []
    for line in filter(None, (line.strip().lstrip("*#:; ") for line in text.split(BREAK))):
        if parts:
            parts.append(" " if parts[-1][-1] in ",;:.–-/" or _GOES_ON.match(line) else "; ")
        parts.append(line)
    return tidied("".join(parts))
