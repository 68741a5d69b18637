"""Everything that the NLI model makes of one claim's evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbkit.evidence.candidates import shared_wording
from kbkit.evidence.findings import Sentence
from kbkit.records import Stance
from kbkit.verification.readings import NliModel, Reading, in_context

_FIRM = 0.8
_ON_TOPIC = 1 / 3
_REPEATS = 0.8


@dataclass(frozen=True, slots=True)
class Witness:
    """A sentence, and the claim read against it alone."""

    sentence: Sentence
    reading: Reading
    stance: Stance

    @property
    def counts(self) -> bool:
        """Somebody else's words may speak against a claim, but never for it."""
        return not self.sentence.reported or self.stance is Stance.REFUTES


@dataclass(frozen=True, slots=True)
class Dossier:
    claim: str
    witnesses: Sequence[Witness]
    joint: Reading | None
    """The claim against all the witnesses that count, if any do."""
    alone: Reading | None
    """The claim against no premise: what the model believes by itself."""

    @property
    def counted(self) -> list[Witness]:
        return [witness for witness in self.witnesses if witness.counts]


def hear(
    model: NliModel, claims: Sequence[str], evidence: Sequence[Sequence[Sentence]]
) -> list[list[Witness]]:
    readings = model.read(claims, [[sentence.passage for sentence in some] for some in evidence])
    return [
        [Witness(*heard, _stance(claim, *heard)) for heard in zip(some, read, strict=True)]
        for claim, some, read in zip(claims, evidence, readings, strict=True)
    ]


def _stance(claim: str, sentence: Sentence, reading: Reading) -> Stance:
    stance = reading.leaning
    if stance is Stance.REFUTES:
        # NLI models often take a sentence about something else for a contradiction.
        is_firm = reading.probabilities.max() >= _FIRM
        is_on_topic = shared_wording(claim, sentence.passage) > _ON_TOPIC
        return stance if sentence.reported or (is_firm and is_on_topic) else Stance.NEUTRAL
    if not sentence.reported:
        return stance
    repeats = shared_wording(claim, sentence.evidence.text) >= _REPEATS
    return Stance.QUOTES if repeats or stance is Stance.SUPPORTS else stance


def compile_dossiers(
    model: NliModel, claims: Sequence[str], evidence: Sequence[Sequence[Sentence]], *, alone: bool
) -> list[Dossier]:
    witnesses = hear(model, claims, evidence)
    counted = [[witness.sentence for witness in some if witness.counts] for some in witnesses]
    joint = model.read(claims, [[in_context(some)] if some else [] for some in counted])
    unaided = model.read(claims, [[""] if alone else [] for _ in claims])
    return [
        Dossier(claim, heard, next(iter(together), None), next(iter(by_itself), None))
        for claim, heard, together, by_itself in zip(claims, witnesses, joint, unaided, strict=True)
    ]
