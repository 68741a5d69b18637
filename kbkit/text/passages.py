"""Statements in their context, written out for a model or a reader."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from kbkit.text import tables, wordlists
from kbkit.text.blocks import has_ended
from kbkit.text.inline import without_markup
from kbkit.text.structure import Kind, Statement, joined, shared_headings

_FIRST_WORDS = re.compile(r"[^\W\d]+|,")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w+")
_OPENING = 120
_LONGEST_CHAIN = 12


def passage_text(title: str, text: str, chosen: Sequence[Statement]) -> str:
    """The chosen statements on one line, with each piece of context given where it changes."""
    title = " ".join(title.split())
    parts: list[str] = []
    last, said, pair = Statement(0, 0), "", ""
    for each in sorted(chosen, key=lambda statement: statement.start):
        words = statement_text(text, each)
        # A lead-in may be the last two sentences.
        said = pair if pair and pair in each.lead_in else said
        context = _new_context(title, each, last, said)
        if parts:
            is_sibling = each.kind is last.kind is Kind.ITEM and each.block == last.block
            leads = joined(last.lead_in, said) == each.lead_in or said == each.lead_in
            parts[-1] = _closed(
                parts[-1], ":" if leads else ";" * (is_sibling and not context) or "."
            )
        elif not _same(title, words):
            context.insert(0, title)
        parts.append(joined(*context, words))
        pair = f"{said} {words}" if said and each.block == last.block else ""
        last, said = each, words
    return " ".join([*parts[:-1], _closed(parts[-1], ".")]) if parts else title


def statement_text(text: str, statement: Statement) -> str:
    """A statement's own words without markup. A row's cells each follow their column's name."""
    words = text[statement.start : statement.end]
    if statement.kind is not Kind.ROW:
        return without_markup(words)
    header = statement.header
    cells = tables.cells_of(words, header)
    if tables.lists_properties(header):
        return ": ".join(dict.fromkeys(cell.removesuffix(":") for cell in cells if cell))
    named = zip_longest(header[: len(cells)], cells, fillvalue="")
    pairs = (joined(name, cell) if name != cell else cell for name, cell in named if cell)
    return ", ".join(dict.fromkeys(pairs) if all(header) and header else pairs)


def context_of(statement: Statement) -> str:
    """A statement's headings, lead-in, table header and speaker, as a short line."""
    header = () if tables.lists_properties(statement.header) else statement.header
    columns = " | ".join(filter(None, header))
    pieces = (*statement.headings, statement.lead_in, columns, statement.speaker)
    return " › ".join(piece.removesuffix(":") for piece in pieces if piece)


def antecedent(text: str, statements: Sequence[Statement], index: int) -> int | None:
    """The earlier statement that names what this one's pronoun or missing subject stands for."""
    statement = statements[index]
    pointer = _pointer(text, statement)
    if not pointer:
        return None
    unnamed = None
    for at in range(index - 1, max(index - _LONGEST_CHAIN, 0) - 1, -1):
        earlier = statements[at]
        if earlier.headings != statement.headings:
            break
        if pointer in wordlists.DEMONSTRATIVES:
            return at
        is_aside = earlier.kind in (Kind.ITEM, Kind.ROW) and earlier.block != statement.block
        if is_aside or _pointer(text, earlier):
            continue
        names = _CAPITALISED.findall(text, earlier.start, earlier.end)
        if pointer not in wordlists.PERSONAL or not wordlists.STARTERS.issuperset(names):
            return at
        unnamed = at if unnamed is None else unnamed
    return unnamed


def _pointer(text: str, statement: Statement) -> str:
    """The pronoun that opens a statement or its main clause, or the verb that lacks a subject."""
    if statement.kind not in (Kind.SENTENCE, Kind.ITEM, Kind.QUOTE):
        return ""
    opening = text[statement.start : min(statement.end, statement.start + _OPENING)]
    words: list[str] = _FIRST_WORDS.findall(opening.lower())
    if not words:
        return ""
    first = words[0]
    if first in wordlists.PRONOUNS or first in wordlists.DEMONSTRATIVES:
        return first
    if first in wordlists.OPENERS:
        clause = words.index(",") + 1 if "," in words else 0
        for word in (*words[1:4], *words[clause : clause + 1]):
            if word in wordlists.PRONOUNS:
                return word
    is_participle = first.endswith("ed") or first in wordlists.PARTICIPLES
    is_fragment = len(words) > 1 and words[1] in wordlists.OPENERS and "," not in words
    if is_participle and words[1:] and "," in words:
        return next((w for w in words[words.index(",") + 1 :][:1] if w in wordlists.PRONOUNS), "")
    return first if is_participle and is_fragment and statement.kind is not Kind.ITEM else ""


def _new_context(title: str, statement: Statement, last: Statement, said: str) -> list[str]:
    """The pieces of a statement's context that the passage has not just given."""
    shared = shared_headings(statement, last)
    headings = [each for each in statement.headings[shared:] if not _same(each, title)]
    moved = statement.headings != last.headings
    lead_in = statement.lead_in
    if not moved:
        for given in (joined(last.lead_in, said), said, last.lead_in):
            if given and (lead_in == given or lead_in.startswith(joined(given, "x")[:-1])):
                lead_in = lead_in[len(given) :].lstrip(": ")
                break
        if statement.block == last.block and said.startswith(lead_in):
            lead_in = ""
    speaker = statement.speaker if moved or statement.speaker != last.speaker else ""
    # The question may be another speaker's.
    asked = lead_in.endswith("?")
    return [p for p in (*headings, *((lead_in, speaker) if asked else (speaker, lead_in))) if p]


def _same(one: str, other: str) -> bool:
    return one.casefold().rstrip(".:") == other.casefold().rstrip(".:")


def _closed(words: str, mark: str) -> str:
    return words if has_ended(words) else words.rstrip(",;") + mark
