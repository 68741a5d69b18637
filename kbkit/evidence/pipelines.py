"""The values that make evidence selection kbkit's own, or that of Stammbach et al."""

from dataclasses import dataclass

from kbkit.evidence.options import CheckOptions


@dataclass(frozen=True, slots=True)
class Selection:
    """How much is retrieved and scored, and what is read with each sentence."""

    documents: int = 10
    sentences: int | None = 12
    """How many are scored for each claim and knowledge base. None is all."""
    whole_documents: bool = False
    """Whether a document is scored as one piece."""
    in_context: bool = True
    """Whether a sentence is read with its context, and somebody else's words are told apart."""


_PAPER = Selection(documents=5, sentences=None, in_context=False)
_DECKER_PAPER = Selection(documents=5, sentences=None, whole_documents=True, in_context=False)


def selection_of(options: CheckOptions) -> Selection:
    if options.pipeline == "default":
        return Selection()
    return _DECKER_PAPER if options.verifier == "decker" else _PAPER
