"""Sections 3.2 and 3.3 of the paper: from the nodes' first vectors to the label."""

import warnings
from typing import NamedTuple, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from kbkit_decker.architecture import Architecture, EdgeType
from kbkit_decker.graphs import Graphs

with warnings.catch_warnings(action="ignore"):  # It makes deprecated calls to torch on import.
    import torch_geometric
    from torch_geometric.nn import RGCNConv

    from kbkit_decker.pooling import pooling_of

# Where pyg-lib is installed, this path may be taken, and it does not average by edge type.
torch_geometric.backend.use_segment_matmul = False


class Answer(NamedTuple):
    logits: Tensor
    fact_attention: Tensor
    concept_attention: Tensor
    """With `fact_attention`, it sums to 1 for each claim that has any node."""


class Intake(nn.Module):
    """Vectors of one kind of node, brought to the graph's width."""

    mean: Tensor
    scale: Tensor

    def __init__(self, given: int, architecture: Architecture, *, project: bool) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(given))
        self.register_buffer("scale", torch.ones(given))
        self.dropout = nn.Dropout(architecture.input_dropout)
        self.projection = nn.Linear(given, architecture.width) if project else nn.Identity()

    def standardise(self, sample: Tensor) -> None:
        """Give features of a frozen encoder, whose sizes differ a hundredfold, an equal say."""
        if len(sample) > 1:
            spread, self.mean = torch.std_mean(sample.float(), 0)
            self.scale = 1 / (spread + 0.1 * spread.mean() + 1e-6)

    def forward(self, vectors: Tensor) -> Tensor:
        projected: Tensor = self.projection(self.dropout((vectors - self.mean) * self.scale))
        return projected


class GraphLayer(nn.Module):
    """Equation 6, where each normalisation constant is the number of neighbours of that type."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        relations = len(get_args(EdgeType)) if architecture.edge_types else 1
        self.convolution = RGCNConv(architecture.width, architecture.width, relations, bias=False)
        self.dropout = nn.Dropout(architecture.dropout)

    def forward(self, nodes: Tensor, graphs: Graphs) -> Tensor:
        summed = self.convolution(nodes, graphs.edges, graphs.types)
        activated: Tensor = self.dropout(functional.gelu(summed))
        return activated


class Decker(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        width, text_width = architecture.width, architecture.text_width
        self.claims = Intake(text_width, architecture, project=text_width != width)
        self.facts = Intake(text_width, architecture, project=text_width != width)
        self.concepts = Intake(architecture.concept_width, architecture, project=True)
        self.layers = nn.ModuleList(GraphLayer(architecture) for _ in range(architecture.layers))
        self.pooling = pooling_of(architecture)
        self.hidden = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(architecture.dropout)
        self.output = nn.Linear(width, architecture.labels)

    def forward(self, claims: Tensor, facts: Tensor, concepts: Tensor, graphs: Graphs) -> Answer:
        """The rows of `facts` and `concepts` are those of every claim in turn."""
        asked = self.claims(claims).float()
        nodes = torch.cat([asked, self.facts(facts), self.concepts(concepts)])
        for layer in self.layers:
            nodes = layer(nodes, graphs)
        enriched, knowledge = nodes[: len(asked)], nodes[len(asked) :]
        pooled, attention = self.pooling(asked, knowledge, graphs.owners)
        if not self.architecture.question_node:
            enriched = torch.zeros_like(enriched)
        hidden = self.hidden(torch.cat([asked, pooled, enriched], 1)).tanh()
        logits = self.output(self.dropout(hidden)).float()
        return Answer(logits, attention[: len(facts)], attention[len(facts) :])
