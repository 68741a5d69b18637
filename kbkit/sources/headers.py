"""What a table's first lines tell: its separator, and which row is its header."""

import re
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter

from kbkit.sources.fields import COMMON_FIELDS, field_key
from kbkit.sources.rows import ONE_COLUMN, SEPARATORS, Row, opening_rows

type Rank = tuple[int, bool]

OPENING_ROWS = 60

_VALUE = re.compile(r"^[0-9]|[.!?]$|.{50}")


def likeliest_header(rows: Sequence[Row], text_fields: Collection[str]) -> tuple[Rank, Row] | None:
    """Of the rows that name a text column, the first that names the most usual columns."""
    filled = [[cell for cell in cells if cell.strip()] for _, cells in rows]
    ranked = []
    for at, (row, names) in enumerate(zip(rows, filled, strict=True)):
        keys = {field_key(name) for name in names if len(name) < 200}
        if keys.isdisjoint(text_fields):
            continue
        usual = sum(key in COMMON_FIELDS or key in text_fields for key in keys)
        # The word may be a title above the table, such as "Claims", or a value, such as "Article".
        is_title = names == row[1][:1] and any(len(below) > 1 for below in filled[at + 1 : at + 2])
        follows_row = any(len(above) >= len(names) > 1 for above in filled[:at])
        if not is_title and not (usual == 1 and follows_row and any(map(_VALUE.search, names))):
            ranked.append(((usual, len(names) > 1), row))
    return max(ranked, key=itemgetter(0), default=None)


def find_header(lines: Sequence[str], text_fields: Collection[str]) -> tuple[str, Row] | None:
    """The separator and the header, among a file's first lines."""
    best, best_rank = None, (0, False)
    for separator in (ONE_COLUMN, *SEPARATORS):
        rows = opening_rows(lines, separator, spaced=separator in ",;")
        if not (found := likeliest_header(rows, text_fields)) or found[0] <= best_rank:
            continue
        line, cells = found[1]
        below = [text for text in lines[line:] if text.strip()]
        if len(cells) > 1 or (is_prose(below[:1]) and not set(SEPARATORS) & set(cells[0])):
            best, best_rank = (separator, found[1]), found[0]
    return best


def is_table(lines: Sequence[str], text_fields: Collection[str]) -> bool:
    """Whether text whose file name says nothing has a header with even columns under it."""
    if not (found := find_header(lines, text_fields)):
        return False
    separator, (line, header) = found
    named = len(list(filter(str.strip, header)))
    rows = opening_rows(lines, separator, spaced=is_spaced(lines[line - 1], separator))
    even = [named <= len(cells) <= len(header) + (not cells[-1]) for at, cells in rows if at > line]
    is_sentence = lines[line - 1].rstrip().endswith((".", "!", "?", ":"))
    return named > 1 and not is_sentence and 2 * sum(even) > len(even)


def is_spaced(header: str, separator: str) -> bool:
    return separator != "\t" and f"{separator} " in header


def is_id_and_text(lines: Sequence[str]) -> bool:
    """Whether this is a TSV of ids and texts without a header, as MS MARCO's files are."""
    rows = [line.split("\t") for line in lines if line.strip()]
    return bool(rows) and all(
        len(cells) == 2 and re.fullmatch(r"[^\s0-9]*[0-9]\S*", cells[0]) for cells in rows
    )


def is_prose(lines: Sequence[str]) -> bool:
    """Whether every separator in these lines is quoted, or is a sentence's punctuation."""
    return all(
        len(cells) == 1
        for separator in SEPARATORS
        for _, cells in opening_rows([_without_punctuation(line) for line in lines], separator)
    )


def _without_punctuation(line: str) -> str:
    return re.sub(r"[,;] |(?<=[0-9]),(?=[0-9]{3}\b)", " ", line)


def widest(rows: Iterable[Row]) -> list[str]:
    """The names in the first of the fullest rows, for a message that lists the columns."""
    return max((list(filter(str.strip, cells)) for _, cells in rows), key=len, default=[])
