"""Verdicts as Stammbach et al. reach them."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from kbkit.evidence.thresholds import Standard
from kbkit.records import Caveat, Verdict, Verifier
from kbkit.verification.cases import Case
from kbkit.verification.stances import documents_backing, with_stances
from kbkit.verification.verdicts import Outcome, reach_verdict
from kbkit.verification.verifier import LABELS, read


class PaperDecider:
    """The five best sentences joined, relevant or not, and the verifier's own answer."""

    def __init__(
        self, verifier: Verifier, description: str, caveats: Sequence[Caveat], *, binary: bool
    ) -> None:
        self.description, self._verifier, self._caveats = description, verifier, [*caveats]
        self._allowed = np.array([1.0, 1.0, 0.0 if binary else 1.0])

    def decide(self, cases: Sequence[Case]) -> list[Verdict]:
        sentences = [case.findings.sentences for case in cases]
        pairs = [
            (case.claim.text, " ".join(sentence.passage for sentence in some))
            for case, some in zip(cases, sentences, strict=True)
        ]
        evidence = with_stances(self._verifier, cases, sentences)
        verdicts = []
        for case, reading, shown in zip(cases, read(self._verifier, pairs), evidence, strict=True):
            odds = (reading.probabilities + 1e-12) * self._allowed
            sources = documents_backing(LABELS[int(odds.argmax())], shown) * bool(
                case.findings.relevant
            )
            outcome = Outcome(
                odds / odds.sum(),
                shown,
                sources=sources,
                claim_cut=reading.claim_cut,
                in_order=True,
            )
            verdict = reach_verdict(case, outcome, Standard().sure)
            verdicts.append(structs.replace(verdict, caveats=self._caveats))
        return verdicts
