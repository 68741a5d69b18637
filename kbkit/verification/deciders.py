"""The parts that a run's options choose for reaching verdicts."""

import logging
from dataclasses import replace
from pathlib import Path

from kbkit.bases.opening import KnowledgeBase, open_base
from kbkit.errors import OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.thresholds import Thresholds, fitted_in
from kbkit.models.checkpoint import locate
from kbkit.records import Caveat, Label, Verifier
from kbkit.retrieval.users import name_of
from kbkit.verification.arithmetic import WithArithmetic
from kbkit.verification.cases import Decider
from kbkit.verification.deciding import PassageDecider
from kbkit.verification.judging import Judge
from kbkit.verification.nli import NliVerifier
from kbkit.verification.paper import PaperDecider

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent / "weights"

_DEFAULT_ORDER = (Label.SUPPORTED, Label.NOT_ENOUGH_INFO, Label.REFUTED)


def graph_base(options: CheckOptions) -> KnowledgeBase | None:
    graph: object = options.graph
    if isinstance(graph, KnowledgeBase):
        return graph
    return open_base(options.graph) if options.graph else None


def decider_for(options: CheckOptions) -> Decider:
    if options.verifier == "decker":
        from kbkit.verification.decker.verifier import DeckerVerifier

        base = graph_base(options)
        return DeckerVerifier(None if base is None else base.graph, options)
    if options.graph or options.decker_model:
        log.warning("--graph and --decker-model are used only with --verifier decker.")
    verifier, thresholds = _verifier(options)
    name, is_paper = name_of(verifier), options.pipeline == "paper"
    caveats = [] if thresholds else [Caveat.UNCALIBRATED]
    if isinstance(verifier, NliVerifier):
        if not verifier.can_refute:
            caveats.append(Caveat.CANNOT_REFUTE)
        if options.binary and not verifier.can_refute:
            raise OptionError(
                f"--binary needs a model that can refute, and {options.nli_model} has two classes"
            )
        verifier = verifier if is_paper else WithArithmetic(verifier)
    description = "; ".join([name, *caveats])
    if is_paper:
        return PaperDecider(verifier, description, caveats, binary=options.binary)
    for caveat in caveats:
        log.info("%s: %s.", name, caveat)
    judge = Judge(verifier, thresholds or Thresholds())
    return PassageDecider(judge, description, caveats, binary=options.binary)


def _verifier(options: CheckOptions) -> tuple[Verifier, Thresholds | None]:
    """With the thresholds that were fitted for it, if any were."""
    if not isinstance(options.verifier, str):
        return options.verifier, None
    if options.verifier == "llm":
        from kbkit.verification.llm import LlmOptions, LlmVerifier

        given = LlmOptions(url=options.llm_url, model=options.llm_model, key=options.llm_key)
        budget = given.budget if options.llm_budget is None else options.llm_budget
        return LlmVerifier(replace(given, budget=budget)), None
    checkpoint = locate(options.nli_model)
    return NliVerifier(checkpoint, options), fitted_in(checkpoint.folder)
