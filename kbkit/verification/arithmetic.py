"""A verifier that leaves the comparing of quantities to code."""

from collections.abc import Sequence

import numpy as np

from kbkit.text.spelling import as_sentence
from kbkit.verification.nli import NliVerifier
from kbkit.verification.quantities import probes, settle
from kbkit.verification.verifier import Pair, Probabilities, as_mapping, read_each

_REFUTED_TO_OPEN = np.array([0.0, -1.0, 1.0])


class WithArithmetic:
    """Asks the model only which of a passage's quantities the claim is about."""

    def __init__(self, model: NliVerifier) -> None:
        self.name, self._model = model.name, model

    def judge(self, pairs: Sequence[Pair]) -> list[Probabilities]:
        spelled = [(as_sentence(claim), passage) for claim, passage in pairs]
        asked = [probes(*pair) for pair in spelled]
        groups = [
            [(claim, passage), *((probe.claim, passage) for probe in some)]
            for (claim, passage), some in zip(spelled, asked, strict=True)
        ]
        answers = []
        readings = read_each(self._model, groups)
        for pair, some, (own, *probed) in zip(spelled, asked, readings, strict=True):
            row = settle(*pair, own.probabilities, some, [one.probabilities for one in probed])
            if not self._model.can_refute:
                row = row + row[1] * _REFUTED_TO_OPEN
            answers.append(as_mapping(row, claim_cut=own.claim_cut))
        return answers
