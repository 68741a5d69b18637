"""The parts that a run's options choose for reaching verdicts."""

import logging

from kbkit.bases.opening import KnowledgeBase, open_base
from kbkit.evidence.options import CheckOptions
from kbkit.verification.cases import Decider
from kbkit.verification.nli import NliVerifier, PaperVerifier

log = logging.getLogger(__name__)


def graph_base(options: CheckOptions) -> KnowledgeBase | None:
    if not options.graph or isinstance(options.graph, KnowledgeBase):
        return options.graph or None
    return open_base(options.graph)


def decider_for(options: CheckOptions) -> Decider:
    if options.verifier == "decker":
        from kbkit.verification.decker.verifier import DeckerVerifier

        base = graph_base(options)
        return DeckerVerifier(None if base is None else base.graph, options)
    if options.graph or options.decker_model:
        log.warning("--graph and --decker-model are used only with --verifier decker.")
    return PaperVerifier(options) if options.pipeline == "paper" else NliVerifier(options)
