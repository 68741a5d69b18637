"""The `safe` rule: a document may be hidden only behind one that says all that it says.

One that says more must also be surely newer, or else the shorter may be its correction.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbkit.records import Document
from kbkit.text.sentences import plain, sentence_spans

_MOST_TRIES = 64  # Keeps time linear where every sentence of a document is boilerplate.


class Wording(NamedTuple):
    """A document with spacing and quote style ironed out."""

    title: str
    sentences: list[str]

    @classmethod
    def of(cls, document: Document) -> Wording:
        text = plain(document.text)
        return cls(plain(document.title), [text[start:end] for start, end in sentence_spans(text)])

    def contains(self, other: Wording) -> bool:
        remaining = iter(self.sentences)
        return other.title in ("", self.title) and all(s in remaining for s in other.sentences)


def contained(
    documents: Sequence[Document], days: Sequence[Sequence[int]], fixed: int | None = None
) -> Iterator[tuple[int, int]]:
    """Each document that can be hidden, with its survivor, as indexes.

    The survivor is the one with the most sentences, then with a title, then the earliest. With
    `fixed`, that many documents at the start are the only survivors. `days` has the first and the
    last day on which each text may have been published.
    """

    def may_hide(survivor: int, index: int) -> bool:
        longer, shorter = wordings[survivor], wordings[index]
        is_newer = days[survivor][0] > days[index][1]
        says_more = len(longer.sentences) > len(shorter.sentences)
        return (is_newer or not says_more) and longer.contains(shorter)

    titles = [plain(document.title) for document in documents]
    uses = Counter(titles)
    # Most near-duplicates differ in title, which settles it without cutting their sentences.
    wordings = {
        index: Wording.of(documents[index])
        for index, title in enumerate(titles)
        if uses[title] > 1 or uses[""]
    }
    order = list(wordings)
    if fixed is None:
        order.sort(key=lambda i: (-len(wordings[i].sentences), not wordings[i].title))
    holders: dict[str | tuple[str], list[int]] = defaultdict(list)
    for index in order:
        wording = wordings[index]
        marks: list[str | tuple[str]] = [*wording.sentences]
        if wording.title:
            marks.append((wording.title,))
        survivor = None
        if fixed is None or index >= fixed:
            rarest = min((holders[mark] for mark in marks), key=len)[:_MOST_TRIES]
            survivor = next((other for other in rarest if may_hide(other, index)), None)
        if survivor is not None:
            yield index, survivor
        elif fixed is None or index < fixed:
            for mark in set(marks):
                holders[mark].append(index)
