"""The shape of a Decker model. This module does not import torch."""

from dataclasses import dataclass
from typing import Literal

EdgeType = Literal["concept-fact", "concept-concept", "question-fact", "question-concept"]
Pooling = Literal["multi-head", "attention", "mean", "max"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Design:
    """The choices that hold whatever the model's size. The defaults are the paper's."""

    heads: int = 2
    dropout: float = 0.1
    input_dropout: float = 0.0
    pooling: Pooling = "multi-head"
    question_node: bool = True
    edge_types: bool = True
    """Whether each type of edge has weights of its own."""
    without_edges: tuple[EdgeType, ...] = ()


@dataclass(frozen=True, slots=True)
class Architecture(Design):
    """Text vectors are projected unless they are `width` wide."""

    text_width: int
    concept_width: int
    width: int
    labels: int = 2
    layers: int = 3

    def __post_init__(self) -> None:
        if min(self.text_width, self.concept_width, self.width, self.heads, self.labels - 1) < 1:
            raise ValueError("widths and heads must be at least 1, and labels at least 2")
        if self.width % self.heads:
            raise ValueError(f"a width of {self.width} does not divide into {self.heads} heads")
