"""The claims that no knowledge base covers, grouped by topic."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from kbkit.evidence.retrieving import Searchable, members_of, rarities
from kbkit.text.analyzer import STOP_WORDS, stems, words

_MOST_TOPICS = 12
_KEY_TERMS = 5
_EXAMPLES = 3
# Rare in a small knowledge base, yet the topic of nothing.
_FILLER = STOP_WORDS | frozenset(
    """about after all also always any because before between both can cannot could each every him
    how just made make many may more most much never once one only other our out over same should
    some someone something still them through two under up us used very we what when where while
    who would you your""".split()  # noqa: SIM905
)


class Gap(Struct, frozen=True):
    """Uncovered claims on one topic. The group without terms holds those that fit no other."""

    terms: list[str]
    claims: int
    examples: list[str]


def find_gaps(claims: Sequence[str], kbs: Sequence[Searchable]) -> list[Gap]:
    """Group claims around the terms that many of them share and the knowledge bases lack."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    holders: dict[str, set[int]] = defaultdict(set)
    for place, claim in enumerate(claims):
        content = [w for w in words(claim) if w not in _FILLER and len(w) > 2 and w[0].isalpha()]
        for word, term in zip(content, stems(content), strict=True):
            spellings[term][word] += 1
            holders[term].add(place)
    shared = sorted(term for term, places in holders.items() if len(places) > 1)
    by_kb = [rarities(member, shared) for kb in kbs for member in members_of(kb)]
    rarity: dict[str, float] = dict(zip(shared, map(min, zip(*by_kb, strict=True)), strict=True))

    def weight(term: str, among: set[int]) -> float:
        count = len(holders[term] & among)
        return (count - 1) * rarity[term] ** 2 * count / len(holders[term])

    def gap(terms: Sequence[str], places: set[int]) -> Gap:
        typical = sorted(places, key=lambda p: (-sum(p in holders[term] for term in terms), p))
        examples = list(dict.fromkeys(claims[place] for place in typical))[:_EXAMPLES]
        return Gap([spellings[term].most_common(1)[0][0] for term in terms], len(places), examples)

    gaps: list[Gap] = []
    left = set(range(len(claims)))
    while shared and len(gaps) < _MOST_TOPICS:
        seed = max(shared, key=lambda term: weight(term, left))
        if weight(seed, left) <= 0:
            break
        group = holders[seed] & left
        related = sorted(shared, key=lambda term: -weight(term, group))[:_KEY_TERMS]
        key_terms = [term for term in related if weight(term, group) > weight(seed, group) / 10]
        for term in key_terms:  # A term found mostly in this group brings its other claims along.
            if 2 * len(holders[term] & group) > len(holders[term]):
                group |= holders[term] & left
        gaps.append(gap(key_terms, group))
        left -= group
    gaps.sort(key=lambda found: -found.claims)
    return [*gaps, gap([], left)] if left else gaps
