"""Which passages a later correction outweighs."""

from collections.abc import Sequence

from kbkit.evidence.outlines import Outline
from kbkit.records import Stance
from kbkit.text.analyzer import term_set
from kbkit.verification.judging import Judgement

_SIGNS = term_set(
    "correction corrected clarification erratum corrigendum retraction retracted revised revision "
    "amended updated wrongly incorrectly erroneously mistakenly misstated supersedes recount"
)
_CHARACTERS_SEARCHED = 600


def corrected(judgements: Sequence[Judgement]) -> list[Judgement]:
    """Those opposed by a document that is dated later, and says that it corrects or revises."""
    decided = [one for one in judgements if one.stance is not Stance.NEUTRAL]
    return [
        one
        for one in decided
        if any(other.stance is not one.stance and _corrects(other, one) for other in decided)
    ]


def _corrects(later: Judgement, earlier: Judgement) -> bool:
    new, old = later.passage.outline, earlier.passage.outline
    if not _announces_correction(new, later.passage.text):
        return False
    if new.date and old.date and new.date != old.date:
        return new.date.first > old.date.last
    return not _announces_correction(old, earlier.passage.text)


def _announces_correction(outline: Outline, passage: str) -> bool:
    ends = outline.text[:_CHARACTERS_SEARCHED], outline.text[-_CHARACTERS_SEARCHED:]
    return not _SIGNS.isdisjoint(term_set(" ".join([outline.title, passage, *ends])))
