"""From any decider's outcome to a verdict, with its reason and its flags for review."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbkit.records import Claim, Evidence, Flag, Label, Reason, Stance, Verdict
from kbkit.verification.cases import Case
from kbkit.verification.verifier import LABELS, Floats
from kbkit.verification.weighing import UNSETTLED

FOR_AND_AGAINST = {
    Label.SUPPORTED: (Stance.SUPPORTS, Stance.REFUTES),
    Label.REFUTED: (Stance.REFUTES, Stance.SUPPORTS),
}


@dataclass(frozen=True, slots=True)
class Outcome:
    probabilities: Floats
    evidence: Sequence[Evidence]
    elsewhere: Sequence[Evidence] = ()
    """From the knowledge bases that were not chosen."""
    sources: int = 0
    flags: Sequence[Flag] = ()
    claim_cut: bool = False
    in_order: bool = False
    """Whether the evidence must stay as it is. Otherwise what backs the verdict comes first."""


def reach_verdict(case: Case, outcome: Outcome, sure: float) -> Verdict:
    probabilities = outcome.probabilities
    label = LABELS[int(probabilities.argmax())]
    evidence = [*outcome.evidence, *_dissent(outcome.evidence, outcome.elsewhere)]
    sides = FOR_AND_AGAINST.get(label, (Stance.SUPPORTS, Stance.REFUTES))
    if not outcome.in_order:
        evidence.sort(key=lambda one: sides.index(one.stance) if one.stance in sides else 2)
    has_evidence = bool(outcome.sources) or any(not s.reported for s in case.findings.relevant)
    flags = [*_disagreement(evidence), *outcome.flags]
    if label in FOR_AND_AGAINST:
        if not outcome.sources:
            flags.append(Flag.UNBACKED if has_evidence else Flag.NO_EVIDENCE)
        if probabilities.max() < sure:
            flags.append(Flag.UNSURE)
    if case.findings.claim_cut or outcome.claim_cut:
        flags.append(Flag.CLAIM_CUT)
    return Verdict(
        id=case.claim.id,
        claim=case.claim.text,
        label=label,
        probabilities=_by_label(probabilities),
        reason=None if has_evidence and label in FOR_AND_AGAINST else _reason(case, evidence),
        review=bool(flags),
        evidence=evidence,
        flags=flags,
        sources=outcome.sources,
    )


def unchecked(claim: Claim) -> Verdict:
    """What stands in the place of a blank claim, so that results line up with the input."""
    label, reason = Label.NOT_ENOUGH_INFO, Reason.BLANK
    return Verdict(claim.id, claim.text, label, _by_label(UNSETTLED), reason, False, [])


def _by_label(probabilities: Floats) -> dict[Label, float]:
    return dict(zip(LABELS, probabilities.round(6).tolist(), strict=True))


def _reason(case: Case, evidence: Sequence[Evidence]) -> Reason:
    if case.findings.relevant or any(one.stance is not Stance.NEUTRAL for one in evidence):
        return Reason.UNDECIDED
    return Reason.NOTHING_RELEVANT if case.findings.has_hits else Reason.NO_HITS


def _dissent(evidence: Sequence[Evidence], elsewhere: Sequence[Evidence]) -> list[Evidence]:
    """Words from another knowledge base that say the opposite of some of the evidence."""
    held = {one.stance for one in evidence}
    opposed = {against for backing, against in FOR_AND_AGAINST.values() if backing in held} - held
    return [one for one in elsewhere if one.stance in opposed][:1]


def _disagreement(evidence: Sequence[Evidence]) -> list[Flag]:
    backers, opponents = (
        {one.kb for one in evidence if one.stance is stance}
        for stance in (Stance.SUPPORTS, Stance.REFUTES)
    )
    if not (backers and opponents):
        return []
    return [Flag.SENTENCES_DISAGREE if backers == opponents else Flag.KBS_DISAGREE]
