"""Headings and lists that plain text shows by the shape of its lines alone."""

from kbkit.text import wordlists
from kbkit.text.blocks import LABELLED, UNMARKED_HEADING, Block, Kind, has_ended

_TITLE_WORDS = 10
_TITLE_LENGTH = 80
_ITEM_LENGTH = 120


def find_unmarked(text: str, blocks: list[Block]) -> None:
    """Change the kind of each block that is a heading or an item in all but its mark."""
    first_list = len(blocks)  # After a lead-in, numbers that stand apart mark items.
    for at, block in enumerate(blocks[:-1]):
        if block.kind is Kind.SENTENCE and text[block.end - 1] == ":":
            _find_items(text, blocks, at)
            if blocks[at + 1].number and at + 2 < len(blocks) and not blocks[at + 2].number:
                first_list = min(first_list, at)
    for at in range(len(blocks) - 2, -1, -1):
        block = blocks[at]
        if block.end - block.start > _TITLE_LENGTH:
            continue
        line = text[block.start : block.end]
        if _is_numbered_line(blocks, at) and (
            line[-1] == "?" or (at < first_list and _is_title(line))
        ):
            block.kind = Kind.SENTENCE
        is_title = block.kind is Kind.SENTENCE and _is_title(line)
        if is_title and (level := _level(text, line, blocks[at + 1], at == 0)):
            block.kind, block.level = Kind.HEADING, level


def _find_items(text: str, blocks: list[Block], at: int) -> None:
    """Short lines of one style are items, right under a lead-in or after "the following:"."""
    lead_in = text[blocks[at].start : blocks[at].end][-_ITEM_LENGTH:-1]
    is_pointer = not wordlists.POINTERS.isdisjoint(lead_in.lower().split())
    is_tight = text.count("\n", blocks[at].end, blocks[at + 1].start) == 1
    is_punctuated = has_ended(text[blocks[at + 1].start : blocks[at + 1].end])
    end = at + 1
    while end < len(blocks) and (is_tight or is_pointer):
        block = blocks[end]
        line = text[block.start : block.end]
        if block.kind is not Kind.SENTENCE or len(line) > _ITEM_LENGTH or line[-1] in ":?":
            break
        if is_tight and text.count("\n", blocks[end - 1].end, block.start) > 1:
            break
        if " " not in lead_in and LABELLED.match(line):
            break
        if not is_tight and has_ended(line) != is_punctuated:
            break
        end += 1
    if end > at + 2:
        for block in blocks[at + 1 : end]:
            block.kind, block.level = Kind.ITEM, 0


def _is_numbered_line(blocks: list[Block], at: int) -> bool:
    """Whether an item such as "2. Contractors" stands alone over a paragraph."""
    follows_item = at > 0 and blocks[at - 1].kind is Kind.ITEM
    return blocks[at].number > 0 and blocks[at + 1].kind is Kind.SENTENCE and not follows_item


def _is_title(line: str) -> bool:
    if has_ended(line) or not line[0].isalnum() or line[0].islower() or "\n" in line:
        return False
    words = line.split()
    return (
        len(words) <= _TITLE_WORDS
        and ": " not in line
        and line[-1] not in ",;-–—"
        and line.lower() not in wordlists.PAGE_FURNITURE
        and wordlists.AUXILIARIES.isdisjoint(words)
    )


def _level(text: str, line: str, below: Block, is_first: bool) -> int:
    """The rank of a short line as a heading over what follows, or 0 if it is none."""
    under = text[below.start : below.end]
    if below.kind is Kind.HEADING:
        if is_first and below.level == UNMARKED_HEADING:
            return 1
        heads = under.endswith(("?**", "?__"))
    elif below.kind is Kind.SENTENCE:
        heads = has_ended(under) or len(under) > _TITLE_LENGTH or bool(LABELLED.match(under))
        heads = heads or (line.isupper() and not under.isupper())
    else:
        # Otherwise a line over a list or table is its caption, and ends with it.
        heads = is_first or line.isupper()
    return UNMARKED_HEADING if heads else 0
