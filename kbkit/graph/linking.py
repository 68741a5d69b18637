"""Entity linking: the concepts that a text names, by their words or by their words' lemmas."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.kernels import kernel
from kbkit.store.arrays import Array, Arrays
from kbkit.text import analyzer
from kbkit.text.keys import keys_of

_LONGEST = 4
_FUNCTION_WORDS = analyzer.STOP_WORDS | frozenset(
    """i me my mine myself you your yours yourself him himself hers herself itself we us our ours
    ourselves them theirs themselves who whom whose what when where why how one ones someone
    something anyone anything everyone everything am can cannot could may might must shall should
    would all any both each either every few many more most much neither nor only other some so
    too very also just about after before between during over through under up down off out
    while because here""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1 << 17)
def _lemma(word: str, language: str) -> str:
    import simplemma

    if word in _FUNCTION_WORDS or not word.isalpha():
        return word
    try:
        lemma: str = simplemma.lemmatize(word, language)
    except ValueError:  # A language that it has no dictionary for.
        return word
    return lemma.lower() if lemma.isascii() else " ".join(analyzer.words(lemma))


def spellings(names: Sequence[str], language: str) -> NDArray[np.uint64]:
    """Two rows: a key for each concept's words and one for their lemmas, zero if never linked."""
    linkable, written, lemmas = [], [], []
    for number, name in enumerate(names):
        simple = name.isascii() and name.replace("_", "").isalnum()
        words = name.lower().replace("_", " ").split() if simple else analyzer.words(name)
        if len(words) <= _LONGEST and not _FUNCTION_WORDS.issuperset(words):
            linkable.append(number)
            written.append(" ".join(words))
            plain = [_lemma(word, language) for word in words]
            lemmas.append(" ".join(words if _FUNCTION_WORDS.issuperset(plain) else plain))
    keys = np.zeros((2, len(names)), np.uint64)
    keys[:, linkable] = keys_of(written), keys_of(lemmas)
    return keys


def link_index(keys: NDArray[np.uint64], degrees: Array) -> dict[str, Array]:
    """Each spelling's concept. Of several, words win over lemmas, then the best connected."""
    order = np.argsort(-degrees, kind="stable")
    distinct, first = np.unique(keys[:, order], return_index=True)
    concepts = order[first % max(1, len(order))].astype(np.uint32)
    return {"link_keys": distinct, "link_concepts": concepts}


def link(text: str, arrays: Arrays, language: str) -> list[int]:
    """Concept numbers in order of mention. Both `ice_cream` and `ice` within it are found.

    A phrase links its lemma's concept, and its own too if that is the better connected.
    """
    words = analyzer.words(text)
    lemmas = [_lemma(word, language) for word in words]
    phrases, inflected = [], []
    for start, (written, plain) in enumerate(zip(words, lemmas, strict=True)):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            phrases.append(plain)
            if written != plain:
                inflected.append(len(phrases))
                phrases.append(written)
            if end < len(words):
                written, plain = f"{written} {words[end]}", f"{plain} {lemmas[end]}"
    found = _concepts(
        keys_of(phrases), np.array(inflected, np.int64),
        arrays["link_keys"], arrays["link_concepts"], arrays["neighbour_starts"],
    )  # fmt: skip
    return list(dict.fromkeys(found.tolist()))


@kernel
def _concepts(keys: Array, inflected: Array, known: Array, concepts: Array, starts: Array) -> Array:
    """The concepts that the keys name. An inflected phrase comes right after its lemmas."""
    found = np.full(len(keys), -1)
    for index, place in enumerate(np.searchsorted(known, keys)):
        if place < len(known) and known[place] == keys[index]:
            found[index] = concepts[place]
    for index in inflected:
        plain, own = found[index - 1], found[index]
        if (
            min(plain, own) >= 0
            and starts[own + 1] - starts[own] <= starts[plain + 1] - starts[plain]
        ):
            found[index] = -1
    return found[np.flatnonzero(found >= 0)]
