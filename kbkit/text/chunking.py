"""Long texts cut between statements into chunks that each keep their context."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, takewhile
from operator import attrgetter

from kbkit.text.blocks import has_ended
from kbkit.text.excerpts import excerpt
from kbkit.text.structure import Kind, Statement, stretches

# A chunk may exceed its size to be a tenth as long as the context beyond this that it repeats.
_FREE_CONTEXT = 2000
_CONTEXT = attrgetter("block", "kind", "headings", "lead_in", "header", "speaker", "is_question")


def chunk_texts(text: str, words: int) -> list[str]:
    """Chunks of at most `words` words, repeated context aside. A longer sentence stays whole."""
    fits = len(text.split(maxsplit=min(words, len(text)))) <= words
    if fits or not (found := stretches(text, words)):
        return [text] if text.strip() else []
    totals = [0, *accumulate(_size(text, each) for each in found)]
    chunks: list[str] = []
    first, most = 0, len(found)
    while first < len(found):
        size = max(words, (_context_length(found[first]) - _FREE_CONTEXT) // 10)
        last = max(first + 1, bisect_right(totals, totals[first] + size) - 1)
        run = found[first : min(last, first + most)]
        chunk, count = _faithful_excerpt(text, run, found[first - 1].end if first else 0)
        chunks.append(chunk)
        first += count
        # Trying few statements after an early cut keeps the time linear.
        most = 4 * count if count < len(run) else min(2 * most, len(found))
    return chunks


def _size(text: str, statement: Statement) -> int:
    words = text[statement.start : statement.end].split()
    return len(words) - words.count("|") if statement.kind is Kind.ROW else len(words)


def _context_length(statement: Statement) -> int:
    header = statement.header
    return len(statement.lead_in) + len(header) + sum(map(len, (*statement.headings, *header)))


def _faithful_excerpt(text: str, run: Sequence[Statement], after: int) -> tuple[str, int]:
    """An excerpt of as many of the statements as read the same in it, and their number."""
    chunk = excerpt(text, run, after, restate=False)
    is_prose = all(s.kind is Kind.SENTENCE and not (s.lead_in or s.speaker) for s in run)
    if is_prose and has_ended(text[run[0].start : run[0].end]):
        return chunk, len(run)
    count = _agreeing(text, run, chunk)
    if restate := not count:
        chunk = excerpt(text, run, after, restate=True)
        count = max(1, _agreeing(text, run, chunk))
    return chunk if count == len(run) else excerpt(text, run[:count], after, restate), count


def _agreeing(text: str, run: Sequence[Statement], chunk: str) -> int:
    originals, copies = _readings(text, run), _readings(chunk, stretches(chunk, len(chunk)))
    agreed = takewhile(lambda pair: pair[0][0] == pair[1][0], zip(originals, copies, strict=False))
    return sum(count for (_, count), _ in agreed)


def _readings(text: str, found: Sequence[Statement]) -> Iterator[tuple[object, int]]:
    """The context and extent of each run of statements that share one, and their number."""
    for (_, kind, *context), group in groupby(found, _CONTEXT):
        alike = list(group)
        extent = sum(_size(text, each) for each in alike) if kind is Kind.SENTENCE else len(alike)
        yield (kind, context, extent), len(alike)
