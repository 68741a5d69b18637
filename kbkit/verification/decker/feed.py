"""What Decker is given for a claim: texts to encode, concepts, and the outline of their graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from kbkit.evidence.findings import Sentence
from kbkit.evidence.options import CheckOptions
from kbkit.graph.graph import Graph, Subgraph
from kbkit.graph.vectors import ConceptVectors
from kbkit.models.checkpoint import Checkpoint
from kbkit.models.runner import RunOptions, Text
from kbkit.verification.cases import Case
from kbkit.verification.decker.encoding import Readout, TextEncoder
from kbkit.verification.decker.options import DeckerOptions
from kbkit_decker.graphs import Outline

_NO_SUBGRAPH = Subgraph([], [], [], [])


@dataclass(frozen=True, slots=True)
class Example:
    claim: Text
    facts: Sequence[Sentence]
    fact_texts: Sequence[Text]
    subgraph: Subgraph
    outline: Outline


class Feed:
    """Training and verifying share this, so that a model is asked as it was trained."""

    def __init__(
        self, encoder: Checkpoint, graph: Graph | None, decker: DeckerOptions, options: CheckOptions
    ) -> None:
        self.graph = graph if decker.concepts else None
        self.decker, self.options = decker, options
        self.readout = Readout.of(encoder, decker)
        run = RunOptions(decker.max_tokens, True, options.device, options.float32)
        self.encoder = TextEncoder(encoder, self.readout, run)

    def example(self, case: Case) -> Example:
        claim, found = case.claim.text, case.findings
        if self.options.pipeline == "paper":
            facts = found.sentences[: self.decker.facts]
            texts = [". ".join(filter(None, [fact.heading, fact.evidence.text])) for fact in facts]
        else:
            facts = [one for one in found.relevant if not one.reported][: self.decker.facts]
            texts = [fact.passage for fact in facts]
        subgraph = self.graph.subgraph(claim, self.decker.concepts) if self.graph else _NO_SUBGRAPH
        outline = self._outline(subgraph, texts)
        if self.decker.joint:
            return Example(("", claim), facts, [(text, claim) for text in texts], subgraph, outline)
        return Example(claim, facts, texts, subgraph, outline)

    def _outline(self, subgraph: Subgraph, facts: Sequence[str]) -> Outline:
        if not (self.graph and subgraph.concepts):
            return Outline(len(facts))
        places = {concept: place for place, concept in enumerate(subgraph.concepts)}
        links = {(places[head], places[tail]) for head, _, tail in subgraph.edges}
        mentions = {
            (places[concept], number)
            for number, fact in enumerate(facts)
            for concept in self.graph.link(fact)
            if concept in places
        }
        return Outline(len(facts), len(places), sorted(links), sorted(mentions))

    def concept_vectors(self, concepts: Sequence[str], width: int) -> Tensor:
        """`width` is that of the rows when there are none."""
        if not concepts:
            return torch.zeros(0, width)
        return torch.from_numpy(self._concepts.of(concepts))

    @cached_property
    def _concepts(self) -> ConceptVectors:
        assert self.graph
        model, options = self.decker.concept_model, self.options
        return ConceptVectors(self.graph, model, options.device, float32=options.float32)


def texts_of(examples: Sequence[Example]) -> list[Text]:
    """In the order of a batch's nodes: all claims, then all facts."""
    return [one.claim for one in examples] + [text for one in examples for text in one.fact_texts]


def concepts_of(examples: Sequence[Example]) -> list[str]:
    return [concept for one in examples for concept in one.subgraph.concepts]
