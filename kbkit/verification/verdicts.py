"""From any verifier's probabilities to a verdict, with its reason and its flags for review."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from kbkit.evidence.findings import RELEVANCE_BAR
from kbkit.records import Evidence, Flag, Label, Reason, Stance, Verdict
from kbkit.verification.cases import Case
from kbkit.verification.dossier import Dossier, Witness, hear
from kbkit.verification.readings import LABELS, NliModel

SURE = 0.7
"""The confidence below which a verdict is marked for review."""

_RIVAL_SENTENCES = 2
FOR_AND_AGAINST = {
    Label.SUPPORTED: (Stance.SUPPORTS, Stance.REFUTES),
    Label.REFUTED: (Stance.REFUTES, Stance.SUPPORTS),
}


def hear_rivals(model: NliModel, cases: Sequence[Case]) -> list[list[Witness]]:
    elsewhere = [
        [sentence for rival in case.rivals for sentence in rival.relevant[:_RIVAL_SENTENCES]]
        for case in cases
    ]
    return hear(model, [case.claim.text for case in cases], elsewhere)


def reach_verdict(
    case: Case, dossier: Dossier, probabilities: NDArray[np.float64], rivals: Sequence[Witness]
) -> Verdict:
    label = LABELS[int(probabilities.argmax())]
    has_evidence = dossier.joint is not None and case.findings.confidence >= RELEVANCE_BAR
    witnesses = [*dossier.witnesses, *_dissent(dossier, rivals)]
    readings = [dossier.joint, dossier.alone, *(witness.reading for witness in witnesses)]
    flags = _disagreement(witnesses)
    if label is not Label.NOT_ENOUGH_INFO:
        backing, _ = FOR_AND_AGAINST[label]
        if not has_evidence:
            flags.append(Flag.NO_EVIDENCE)
        elif not any(w.stance is backing and not w.sentence.reported for w in dossier.witnesses):
            flags.append(Flag.UNBACKED)
        if probabilities.max() < SURE:
            flags.append(Flag.UNSURE)
    if case.findings.claim_cut or any(reading and reading.claim_cut for reading in readings):
        flags.append(Flag.CLAIM_CUT)
    return Verdict(
        id=case.claim.id,
        claim=case.claim.text,
        label=label,
        probabilities=dict(zip(LABELS, probabilities.round(6).tolist(), strict=True)),
        reason=None if has_evidence and label in FOR_AND_AGAINST else _reason(case),
        review=bool(flags),
        evidence=list(map(_with_stance, witnesses)),
        flags=flags,
    )


def _reason(case: Case) -> Reason:
    if not case.findings.sentences:
        return Reason.NO_HITS
    return Reason.UNDECIDED if case.findings.relevant else Reason.NOTHING_RELEVANT


def _dissent(dossier: Dossier, rivals: Sequence[Witness]) -> list[Witness]:
    """A sentence from another knowledge base that says the opposite of one in the dossier."""
    held = {witness.stance for witness in dossier.witnesses}
    opposed = {against for backing, against in FOR_AND_AGAINST.values() if backing in held} - held
    return [rival for rival in rivals if rival.stance in opposed][:1]


def _disagreement(witnesses: Sequence[Witness]) -> list[Flag]:
    backers, opponents = (
        {witness.sentence.evidence.kb for witness in witnesses if witness.stance is stance}
        for stance in (Stance.SUPPORTS, Stance.REFUTES)
    )
    if not (backers and opponents):
        return []
    return [Flag.SENTENCES_DISAGREE if backers == opponents else Flag.KBS_DISAGREE]


def _with_stance(witness: Witness) -> Evidence:
    return structs.replace(witness.sentence.evidence, stance=witness.stance)
