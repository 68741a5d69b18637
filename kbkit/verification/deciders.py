"""The parts that a run's options choose for reaching verdicts."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kbkit.bases.opening import KnowledgeBase, open_base
from kbkit.errors import OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.thresholds import UNTUNED_NLI, Thresholds, fitted_in
from kbkit.models.checkpoint import Checkpoint, adapter_fits, locate, with_adapter
from kbkit.records import Caveat, Label, Verifier
from kbkit.retrieval.users import name_of
from kbkit.verification.arithmetic import WithArithmetic
from kbkit.verification.cases import Decider
from kbkit.verification.deciding import PassageDecider
from kbkit.verification.judging import Judge
from kbkit.verification.nli import NliVerifier
from kbkit.verification.paper import PaperDecider
from kbkit.verification.verifier import meaning_of

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent / "weights"

_DEFAULT_ORDER = (Label.SUPPORTED, Label.NOT_ENOUGH_INFO, Label.REFUTED)


class Chosen(NamedTuple):
    verifier: Verifier
    thresholds: Thresholds
    caveats: list[Caveat]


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
    verifier, thresholds, caveats = verifier_for(options)
    description = "; ".join([name_of(verifier), *caveats])
    if options.pipeline == "paper":
        return PaperDecider(verifier, description, caveats, binary=options.binary)
    return PassageDecider(Judge(verifier, thresholds), description, caveats, binary=options.binary)


def verifier_for(options: CheckOptions) -> Chosen:
    if options.verifier == "nli":
        return _nli(options)
    own = _llm(options) if isinstance(options.verifier, str) else options.verifier
    return Chosen(own, Thresholds(), [Caveat.UNCALIBRATED])


def _llm(options: CheckOptions) -> Verifier:
    from kbkit.verification.llm.options import LlmOptions
    from kbkit.verification.llm.verifier import LlmVerifier

    given = LlmOptions(url=options.llm_url, model=options.llm_model, key=options.llm_key)
    budget = given.budget if options.llm_budget is None else options.llm_budget
    return LlmVerifier(replace(given, budget=budget))


def _nli(options: CheckOptions) -> Chosen:
    checkpoint, is_own_pipeline = locate(options.nli_model), options.pipeline == "default"
    if is_own_pipeline and _is_the_default_model(checkpoint, options):
        checkpoint = with_adapter(checkpoint, BUNDLED)
    model = NliVerifier(checkpoint, options)
    fitted = fitted_in(checkpoint.adapter or checkpoint.folder)
    caveats = [] if fitted else [Caveat.UNCALIBRATED]
    if is_own_pipeline and not fitted:
        log.info("kbkit has no calibration for %s. Check it with `evaluate`.", options.nli_model)
    if not model.can_refute:
        if options.binary:
            raise OptionError(
                f"{options.nli_model} has two classes and cannot refute, which --binary needs"
            )
        caveats.append(Caveat.CANNOT_REFUTE)
    verifier = WithArithmetic(model) if is_own_pipeline else model
    return Chosen(verifier, fitted or UNTUNED_NLI, caveats)


def _is_the_default_model(checkpoint: Checkpoint, options: CheckOptions) -> bool:
    """By its weights and the order of its labels, since it may be in any folder."""
    meanings = tuple(map(meaning_of, options.nli_labels or checkpoint.labels))
    return meanings == _DEFAULT_ORDER and adapter_fits(checkpoint, BUNDLED)
