"""Verdicts from an NLI model: kbkit's own way, and the paper's."""

from collections.abc import Sequence

import numpy as np

from kbkit.evidence.options import CheckOptions
from kbkit.records import Verdict
from kbkit.verification.cases import Case
from kbkit.verification.dossier import Dossier, compile_dossiers, hear
from kbkit.verification.head import weigher
from kbkit.verification.readings import NliModel
from kbkit.verification.verdicts import hear_rivals, reach_verdict


class NliVerifier:
    """Reads the relevant sentences one by one and together, and weighs the readings."""

    def __init__(self, options: CheckOptions) -> None:
        self.model = NliModel(options)
        self.description = f"{self.model.checkpoint.name} at {self.model.checkpoint.revision}"
        self._binary = options.binary
        self._weigh = weigher(self.model, binary=options.binary)

    def decide(self, cases: Sequence[Case]) -> list[Verdict]:
        claims = [case.claim.text for case in cases]
        evidence = [case.findings.relevant for case in cases]
        dossiers = compile_dossiers(self.model, claims, evidence, alone=self._binary)
        rivals = hear_rivals(self.model, cases)
        return [
            reach_verdict(case, dossier, self._weigh(dossier), others)
            for case, dossier, others in zip(cases, dossiers, rivals, strict=True)
        ]


class PaperVerifier:
    """The five best sentences joined, relevant or not, and the model's own answer."""

    def __init__(self, options: CheckOptions) -> None:
        self.model = NliModel(options)
        self.description = f"{self.model.checkpoint.name} at {self.model.checkpoint.revision}"
        self._allowed = np.array([1.0, 1.0, 0.0 if options.binary else 1.0])

    def decide(self, cases: Sequence[Case]) -> list[Verdict]:
        claims = [case.claim.text for case in cases]
        evidence = [case.findings.sentences for case in cases]
        joined = [[" ".join(sentence.passage for sentence in some)] for some in evidence]
        heard = hear(self.model, claims, evidence)
        verdicts = []
        for case, (joint,), some in zip(cases, self.model.read(claims, joined), heard, strict=True):
            odds = joint.probabilities * self._allowed
            dossier = Dossier(case.claim.text, some, joint, None)
            verdicts.append(reach_verdict(case, dossier, odds / odds.sum(), ()))
        return verdicts
