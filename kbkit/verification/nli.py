"""A natural language inference (NLI) model as a verifier."""

from collections.abc import Sequence

import numpy as np

from kbkit.errors import ModelError
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.remote import runner_for
from kbkit.models.runner import Runner, RunOptions
from kbkit.records import Label
from kbkit.verification.verifier import (
    LABELS,
    Pair,
    Probabilities,
    as_mapping,
    meaning_of,
    softmax,
)


class NliVerifier:
    def __init__(
        self, checkpoint: Checkpoint, options: CheckOptions, runner: Runner | None = None
    ) -> None:
        self.name = f"{checkpoint.name} at {checkpoint.revision}"
        outputs, names = len(checkpoint.labels), options.nli_labels or checkpoint.labels
        if outputs not in (2, 3):
            raise ModelError(
                f"{checkpoint.name} has {outputs} outputs; an NLI model has three (entailment, "
                "neutral and contradiction) or two (entailment and its absence)"
            )
        if len(meanings := _meanings(names)) != outputs:
            example = (
                "entailment,neutral,contradiction" if outputs == 3 else "unsupported,supported"
            )
            raise ModelError(
                f"the labels {', '.join(names)} do not say which output of {checkpoint.name} is "
                f"which. Give their order, as in --nli-labels {example}"
            )
        self.can_refute = Label.REFUTED in meanings
        self._to_labels = np.array([[one is label for label in LABELS] for one in meanings], float)
        run = RunOptions(device=options.device, float32=options.float32)
        self._runner = runner or runner_for(checkpoint, run, options.ray)

    def judge(self, pairs: Sequence[Pair]) -> list[Probabilities]:
        outputs = self._runner.run([(passage, claim) for claim, passage in pairs])
        rows = softmax(outputs.logits) @ self._to_labels
        cut = outputs.cut[:, 1].tolist()
        return [as_mapping(row, claim_cut=is_cut) for row, is_cut in zip(rows, cut, strict=True)]


def is_nli(checkpoint: Checkpoint) -> bool:
    """Whether its outputs are named as a three-way NLI model's are."""
    return len(_meanings(checkpoint.labels)) == len(LABELS)


def _meanings(names: Sequence[str]) -> list[Label]:
    """The label that each output stands for, or none if the names do not say."""
    meanings = [label for label in map(meaning_of, names) if label]
    if not len(names) == len(set(meanings)) > 1 or Label.SUPPORTED not in meanings:
        return []
    if len(meanings) == 2:  # Whatever it calls the other class, it was not taught to tell why.
        return [one if one is Label.SUPPORTED else Label.NOT_ENOUGH_INFO for one in meanings]
    return meanings
