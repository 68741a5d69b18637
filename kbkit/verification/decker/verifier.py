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
from kbkit.evidence.thresholds import Standard
from kbkit.graph.graph import Graph
from kbkit.models.checkpoint import locate
from kbkit.models.loading import is_native_classifier
from kbkit.records import Evidence, Explanation, Verdict
from kbkit.verification.cases import Case
from kbkit.verification.decker import saved
from kbkit.verification.decker.feed import Example, Feed, concepts_of, texts_of
from kbkit.verification.nli import NliVerifier, is_nli
from kbkit.verification.stances import documents_backing, from_rivals, with_stances
from kbkit.verification.verdicts import Outcome, reach_verdict
from kbkit.verification.verifier import LABELS, softmax
from kbkit.verification.weighing import UNSETTLED
from kbkit_decker.graphs import join
from kbkit_decker.model import Answer

log = logging.getLogger(__name__)

_SURE = Standard().sure


class DeckerVerifier:
    def __init__(self, graph: Graph | None, options: CheckOptions) -> None:
        trained = saved.load(options.decker_model)
        self.description = f"{trained.encoder.name} at {trained.encoder.revision}"
        self._model, self._options = trained.model, options
        self._columns = [LABELS.index(label) for label in trained.settings.labels]
        decker = trained.settings.options
        self._feed = Feed(trained.encoder, graph, decker, options)
        if self._feed.readout.width != self._model.architecture.text_width:
            raise ModelError(f"{trained.encoder.name} is not the encoder that Decker was built on")
        if graph is None and decker.concepts:
            log.info("Without --graph, Decker reads the facts alone.")
        elif graph and not decker.concepts:
            log.warning("This Decker was trained without concepts, so it does not read the graph.")
        if (pipeline := trained.settings.pipeline) != options.pipeline:
            log.warning("This Decker was trained on the facts of --pipeline %s.", pipeline)
        if decker.joint and is_native_classifier(trained.encoder) and is_nli(trained.encoder):
            # The pass that gives a fact its vector gives its stance too, so no second model runs.
            own = replace(options, nli_labels=None)
            self._stances = NliVerifier(trained.encoder, own, self._feed.encoder)
        else:
            self._stances = NliVerifier(locate(options.nli_model), options)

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
        evidence = with_stances(self._stances, cases, quoted)
        rivals = from_rivals(self._stances, cases)
        return list(
            map(self._verdict, cases, odds, cut, evidence, rivals, explanations, strict=True)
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
        evidence: Sequence[Evidence],
        rivals: Sequence[Evidence],
        explanation: Explanation,
    ) -> Verdict:
        if self._options.binary:
            odds = odds * (1 - UNSETTLED)
        sources = documents_backing(LABELS[int(odds.argmax())], evidence)
        is_a_hunch = odds.argmax() < 2 and odds.max() < _SURE and not sources
        has_facts = explanation.facts and case.findings.relevant
        if not self._options.binary and (is_a_hunch or not has_facts):
            odds, sources = UNSETTLED, 0
        outcome = Outcome(
            odds / odds.sum(), evidence, rivals, sources, claim_cut=cut, in_order=True
        )
        return structs.replace(reach_verdict(case, outcome, _SURE), explanation=explanation)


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
