"""The values that make evidence selection kbkit's own, or that of Stammbach et al."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kbkit.evidence import outlines
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.outlines import Outline


@dataclass(frozen=True, slots=True)
class Selection:
    documents: int = 10
    outline: Callable[..., Outline] = outlines.in_context
    """How a document is cut up for scoring."""
    sentences: int | None = 12
    """How many distinct ones are scored for each claim and knowledge base. None is all."""
    small: int = 40
    """A knowledge base of no more sentences than this is scored whole, with no search to pass."""


_PAPER = Selection(documents=5, outline=outlines.by_sentence, sentences=None, small=0)


def selection_of(options: CheckOptions) -> Selection:
    if options.pipeline == "default":
        return Selection()
    # Decker's paper retrieves passages, not sentences.
    return replace(_PAPER, outline=outlines.as_a_whole) if options.verifier == "decker" else _PAPER
