"""What the verifier is shown of a claim's sources in training: all of short ones, else the best."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from kbkit.text.analyzer import terms
from kbkit.text.passages import antecedent, passage_text, statement_text
from kbkit.text.structure import statements

type Source = tuple[str, str]
"""A title, which may be blank, and a text."""

_WORDS = 220
# A term that a chosen statement has counts for less in the next, so that each fact gets its turn.
_ALREADY_COVERED = 0.4
_NEIGHBOUR = 0.15


def premise(claim: str, sources: Sequence[Source], words: int = _WORDS) -> str:
    """The statements with most of the claim's rarer terms, in context and in about `words`."""
    found = [statements(text) for _, text in sources]
    said = {
        (number, index): statement_text(sources[number][1], statement)
        for number, of_source in enumerate(found)
        for index, statement in enumerate(of_source)
    }
    sizes = {place: len(text.split()) for place, text in said.items()}
    chosen = set(said)
    if sum(sizes.values()) > words:
        chosen = set()
        for number, index in _ranked(claim, said, words):
            earlier = antecedent(sources[number][1], found[number], index)
            wider = chosen | {(number, at) for at in (index, earlier) if at is not None}
            if chosen and sum(sizes[place] for place in wider) > words:
                break
            chosen = wider
    return " ".join(
        passage_text(title, text, picked)
        for number, (title, text) in enumerate(sources)
        if (picked := [each for at, each in enumerate(found[number]) if (number, at) in chosen])
    )


def _ranked(claim: str, said: dict[tuple[int, int], str], most: int) -> list[tuple[int, int]]:
    wanted = set(terms(claim))
    shared = {place: sorted(wanted.intersection(terms(text))) for place, text in said.items()}
    counts = Counter(chain.from_iterable(shared.values()))
    weights = {term: math.log(1 + len(said) / count) for term, count in counts.items()}
    bonus = dict.fromkeys(said, 0.0)
    ranked: list[tuple[int, int]] = []
    while shared and len(ranked) < most:
        best = max(shared, key=lambda at: bonus[at] + sum(weights[term] for term in shared[at]))
        ranked.append(best)
        for step in (-1, 1):
            bonus[best[0], best[1] + step] = _NEIGHBOUR
        for term in shared.pop(best):
            weights[term] *= _ALREADY_COVERED
    return ranked
