"""Claims and their evidence through a natural language inference (NLI) model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.evidence.candidates import titled
from kbkit.evidence.findings import Sentence
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import Checkpoint, locate
from kbkit.models.remote import runner_for
from kbkit.models.runner import Runner, RunOptions
from kbkit.records import Label, Stance

LABELS = tuple(Label)
"""The order of every row of probabilities."""

_LABEL_WORDS = {
    Label.SUPPORTED: ("entail", "support", "true"),
    Label.REFUTED: ("contradict", "refute", "false"),
    Label.NOT_ENOUGH_INFO: ("neutral", "notenough", "nei", "noinfo"),
}


@dataclass(frozen=True, slots=True)
class Reading:
    """The model's view of a claim, given one premise."""

    probabilities: NDArray[np.float64]
    vector: NDArray[np.float16]
    claim_cut: bool

    @property
    def leaning(self) -> Stance:
        return (Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL)[int(self.probabilities.argmax())]


def softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    odds = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def in_context(sentences: Sequence[Sentence]) -> str:
    """One premise: the best document first, each with its title once and its sentences in order."""
    documents = [(sentence.evidence.kb, sentence.evidence.id) for sentence in sentences]

    def document_rank(sentence: Sentence) -> int:
        return documents.index((sentence.evidence.kb, sentence.evidence.id))

    ordered = sorted(sentences, key=lambda s: (document_rank(s), s.evidence.start))
    groups = [list(group) for _, group in groupby(ordered, document_rank)]
    return " ".join(
        titled(group[0].heading, " ".join(sentence.evidence.text for sentence in group))
        for group in groups
    )


class NliModel:
    def __init__(self, options: CheckOptions, runner: Runner | None = None) -> None:
        self.checkpoint = locate(options.nli_model)
        names = options.nli_labels or self.checkpoint.labels
        if len(self.checkpoint.labels) != len(LABELS):
            raise ModelError(
                f"{options.nli_model} has {len(self.checkpoint.labels)} outputs; an NLI model "
                "has three: entailment, neutral and contradiction"
            )
        if not (columns := _columns(names)):
            raise ModelError(
                f"the labels {', '.join(names)} do not say which output of {options.nli_model} is "
                "which. Give their order, as in --nli-labels entailment,neutral,contradiction"
            )
        self._columns = columns
        run = RunOptions(keep_vectors=True, device=options.device, float32=options.float32)
        self._runner = runner or runner_for(self.checkpoint, run, options.ray)

    @property
    def identity(self) -> bytes:
        """Equal for two models only if their readings and vectors mean the same."""
        return f"{self.checkpoint.fingerprint()} {self._columns}".encode()

    def read(self, claims: Sequence[str], premises: Sequence[Sequence[str]]) -> list[list[Reading]]:
        """Each claim against each of its premises."""
        outputs = self._runner.run(
            [(one, claim) for claim, some in zip(claims, premises, strict=True) for one in some]
        )
        probabilities = softmax(outputs.logits[:, self._columns])
        readings = map(
            Reading, probabilities, outputs.vectors, outputs.cut[:, 1].tolist(), strict=True
        )
        return [[next(readings) for _ in some] for some in premises]


def is_nli(checkpoint: Checkpoint) -> bool:
    """Whether its outputs are named as an NLI model's are."""
    return bool(_columns(checkpoint.labels))


def _columns(names: Sequence[str]) -> list[int]:
    """The output that stands for each of `LABELS`, or none if the names do not say."""
    meanings = list(map(_meaning, names))
    is_clear = len(meanings) == len(LABELS) and set(meanings) == set(LABELS)
    return [meanings.index(label) for label in LABELS] if is_clear else []


def _meaning(name: str) -> Label | None:
    letters = "".join(filter(str.isalpha, name.lower()))
    return next((label for label, words in _LABEL_WORDS.items() if letters.startswith(words)), None)
