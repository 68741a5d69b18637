"""From labelled claims to a verifier of one's own."""

import logging
from collections.abc import Sequence
from pathlib import Path

from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import InputError, ModelError
from kbkit.evidence.gold import GOLD_FIELDS
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import Checkpoint, adapter_fits, locate, with_adapter
from kbkit.models.runs import check_destination
from kbkit.progress import stage
from kbkit.records import Claim
from kbkit.verification.deciders import BUNDLED
from kbkit.verification.training.examples import Example, examples_of, is_held_out
from kbkit.verification.training.options import AdapterOptions, VerifierTraining
from kbkit.verification.verifier import LABELS, meaning_of

log = logging.getLogger(__name__)

_FEWEST_CLAIMS = 5
_MOST_HELD_OUT = 500


def fit_verifier(
    claims: Sequence[Claim],
    kb: KnowledgeBase | None,
    folder: Path,
    training: AdapterOptions,
    options: CheckOptions,
) -> VerifierTraining:
    check_destination(folder)
    start = locate(options.nli_model)
    if not training.from_base and adapter_fits(start, BUNDLED):
        start = with_adapter(start, BUNDLED)
    columns = _columns(start, options)
    usable = _usable(claims, kb)
    held = {text for text, _ in usable if is_held_out(text)}
    if not 0 < len(held) < len({text for text, _ in usable}):
        held = {min(text for text, _ in usable)}
    train = [one for text, some in usable if text not in held for one in some]
    held_out = [one for text, some in usable if text in held for one in some]
    held_out = held_out[:: 1 + (len(held_out) - 1) // _MOST_HELD_OUT]

    from kbkit.verification.training.fitting import fit_adapter

    examples = train, held_out
    results = fit_adapter(start, columns, examples, folder, training, options)
    return VerifierTraining(str(folder), len(usable), len(train), len(held_out), *results)


def _columns(model: Checkpoint, options: CheckOptions) -> list[int]:
    """The output that stands for each label."""
    meanings = list(map(meaning_of, options.nli_labels or model.labels))
    if not len(meanings) == len(model.labels) == len(LABELS) or set(meanings) != set(LABELS):
        raise ModelError(
            f"{model.name} has the outputs {', '.join(model.labels)}. Training starts from a model "
            "whose config names three: entailment, neutral and contradiction"
        )
    return [meanings.index(label) for label in LABELS]


def _usable(claims: Sequence[Claim], kb: KnowledgeBase | None) -> list[tuple[str, list[Example]]]:
    usable = []
    with stage("Preparing examples", len(claims)) as advance:
        for claim in claims:
            if examples := examples_of(claim, kb):
                usable.append((claim.text, examples))
            advance(1)
    if (distinct := len({text for text, _ in usable})) < _FEWEST_CLAIMS:
        raise InputError(
            f"{distinct} claims have a label and evidence, and training needs {_FEWEST_CLAIMS}. "
            f"Give each its `sources`, or its sentences as `{GOLD_FIELDS[0]}`, or name a --kb"
        )
    if len(usable) < len(claims):
        log.info("%d claims lack a label or evidence, and are left out.", len(claims) - len(usable))
    return usable
