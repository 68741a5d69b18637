"""Verdicts from a trained Decker, each with the attention that led to it."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from msgspec import structs
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.evidence.options import CheckOptions
from kbkit.graph.graph import Graph
from kbkit.models.loading import is_lean_classifier
from kbkit.records import Explanation, Label, Verdict
from kbkit.verification.cases import Case
from kbkit.verification.decker import saved
from kbkit.verification.decker.feed import Example, Feed, concepts_of, texts_of
from kbkit.verification.dossier import Dossier, Witness, hear
from kbkit.verification.readings import LABELS, NliModel, Reading, is_nli, softmax
from kbkit.verification.verdicts import FOR_AND_AGAINST, SURE, hear_rivals, reach_verdict
from kbkit_decker.graphs import join
from kbkit_decker.model import Answer

log = logging.getLogger(__name__)

_UNSETTLED = np.array([label is Label.NOT_ENOUGH_INFO for label in LABELS], np.float64)


class DeckerVerifier:
    def __init__(self, graph: Graph | None, options: CheckOptions) -> None:
        trained = saved.load(options.decker_model)
        self.description = f"{trained.encoder.name} at {trained.encoder.revision}"
        self._model, self._options = trained.model, options
        self._columns = [LABELS.index(label) for label in trained.upbringing.labels]
        decker = trained.upbringing.options
        self._feed = Feed(trained.encoder, graph, decker, options)
        if self._feed.readout.width != self._model.architecture.text_width:
            raise ModelError(f"{trained.encoder.name} is not the encoder that Decker was built on")
        if graph is None and decker.concepts:
            log.info("Without --graph, Decker reads the facts alone.")
        elif graph and not decker.concepts:
            log.warning("This Decker was trained without concepts, so it does not read the graph.")
        if (pipeline := trained.upbringing.pipeline) != options.pipeline:
            log.warning("This Decker was trained on the facts of --pipeline %s.", pipeline)
        if decker.joint and is_lean_classifier(trained.encoder) and is_nli(trained.encoder):
            # The pass that gives a fact its vector gives its stance too, so no second model runs.
            own = replace(options, nli_model=trained.encoder.name, nli_labels=None)
            self._stances = NliModel(own, self._feed.encoder)
        else:
            self._stances = NliModel(options)

    def decide(self, cases: Sequence[Case]) -> list[Verdict]:
        if not cases:
            return []
        examples = list(map(self._feed.example, cases))
        answer, cut = self._ask(examples)
        odds = np.zeros((len(cases), len(LABELS)))
        odds[:, self._columns] = softmax(answer.logits.numpy())
        on_facts = torch.split(answer.fact_attention, [one.outline.facts for one in examples])
        on_concepts = torch.split(
            answer.concept_attention, [one.outline.concepts for one in examples]
        )
        explanations = map(_explain, examples, on_facts, on_concepts, strict=True)
        quoted = [
            [*example.facts, *(one for one in case.findings.relevant if one.reported)]
            for case, example in zip(cases, examples, strict=True)
        ]
        witnesses = hear(self._stances, [case.claim.text for case in cases], quoted)
        rivals = hear_rivals(self._stances, cases)
        return list(
            map(self._verdict, cases, odds, cut, witnesses, rivals, explanations, strict=True)
        )

    def _ask(self, examples: Sequence[Example]) -> tuple[Answer, list[bool]]:
        """The model's answer, and whether each claim was too long for it."""
        architecture = self._model.architecture
        encoded = self._feed.encoder.run(texts_of(examples))
        texts = torch.from_numpy(encoded.vectors).float()
        concepts = self._feed.concept_vectors(concepts_of(examples), architecture.concept_width)
        if concepts.shape[1] != architecture.concept_width:
            name = self._feed.decker.concept_model
            raise ModelError(f"{name} is not the concept model that Decker was built on")
        graphs = join([one.outline for one in examples], architecture)
        with torch.inference_mode():
            answer = self._model(texts[: len(examples)], texts[len(examples) :], concepts, graphs)
        cut = encoded.cut[: len(examples), 0] | encoded.cut[: len(examples), 1]
        beside_facts = encoded.cut[len(examples) :, 1]
        cut[graphs.owners.numpy()[: len(beside_facts)][beside_facts]] = True
        return answer, cut.tolist()

    def _verdict(
        self,
        case: Case,
        odds: NDArray[np.float64],
        cut: bool,
        witnesses: Sequence[Witness],
        rivals: Sequence[Witness],
        explanation: Explanation,
    ) -> Verdict:
        if self._options.binary:
            odds = odds * (1 - _UNSETTLED)
        elif not (explanation.facts and case.findings.relevant) or _is_a_hunch(odds, witnesses):
            odds = _UNSETTLED
        reading = Reading(odds / odds.sum(), np.zeros(0, np.float16), cut)
        joint, alone = (reading, None) if explanation.facts else (None, reading)
        dossier = Dossier(case.claim.text, witnesses, joint, alone)
        verdict = reach_verdict(case, dossier, reading.probabilities, rivals)
        return structs.replace(verdict, explanation=explanation)


def _is_a_hunch(odds: NDArray[np.float64], witnesses: Sequence[Witness]) -> bool:
    """Whether the model leans one way without being sure, and no fact is on that side."""
    label = LABELS[int(odds.argmax())]
    if label not in FOR_AND_AGAINST or odds.max() >= SURE:
        return False
    backing, _ = FOR_AND_AGAINST[label]
    return not any(witness.stance is backing for witness in witnesses)


def _explain(example: Example, on_facts: torch.Tensor, on_concepts: torch.Tensor) -> Explanation:
    concepts = example.subgraph.concepts
    facts, shares = ([round(x, 4) for x in part.tolist()] for part in (on_facts, on_concepts))
    return Explanation(
        facts=facts,
        concepts=dict(zip(concepts, shares, strict=True)),
        linked=example.subgraph.linked,
        edges=example.subgraph.edges,
        mentions=[(concepts[concept], fact) for concept, fact in example.outline.mentions],
    )
