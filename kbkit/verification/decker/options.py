"""The settings of a Decker model and of its training. This module does not import torch."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from kbkit.errors import OptionError
from kbkit.evidence.options import check_choice
from kbkit.models import DEFAULT_ENCODER
from kbkit_decker.architecture import Design, EdgeType, Pooling

Tuning = Literal["frozen", "lora", "full"]
Preset = Literal["bundled", "paper"]

_LEAST = {
    **dict.fromkeys(("facts", "concepts", "width", "graph_layers", "weight_decay"), 0),
    **dict.fromkeys(("heads", "epochs", "batch_size", "lora_rank"), 1),
    "max_tokens": 8,
}
_SHARES = (
    "dropout",
    "input_dropout",
    "warm_up",
    "learning_rate",
    "attention_learning_rate",
    "encoder_learning_rate",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class DeckerOptions(Design):
    """The defaults are those of the bundled weights. Models are hub names or folders."""

    encoder: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    tuning: Tuning = "frozen"
    joint: bool = True
    """Whether each fact is encoded together with the claim."""
    depths: tuple[float, ...] = (0.83, 1.0)
    """The encoder layers that are read, as shares of its depth."""
    token_means: bool = True
    """Whether the mean of a layer's tokens is read beside its first token."""
    max_tokens: int = 256
    facts: int = 2
    concepts: int = 20
    concept_model: str = DEFAULT_ENCODER

    width: int = 256
    """Of the graph layers. 0 is the width of the text vectors."""
    graph_layers: int = 3
    input_dropout: float = 0.6

    epochs: int = 3
    batch_size: int = 64
    learning_rate: float = 1.5e-4
    attention_learning_rate: float = 2e-3
    """At the rate that suits the wide projections, attention stays even over all nodes."""
    encoder_learning_rate: float = 0.0
    """0 is the usual rate for the kind of tuning."""
    warm_up: float = 0.1
    weight_decay: float = 0.01
    lora_rank: int = 8

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            if not getattr(self, name) >= least:
                raise OptionError(f"{name} must be at least {least}, not {getattr(self, name)}")
        for name in _SHARES:
            if not 0 <= getattr(self, name) < 1:
                raise OptionError(f"{name} must be from 0 to below 1, not {getattr(self, name)}")
        if not self.depths or not all(0 < depth <= 1 for depth in self.depths):
            raise OptionError(f"depths must be above 0 and at most 1, not {self.depths}")
        if self.width % self.heads:
            raise OptionError(f"a width of {self.width} does not divide into {self.heads} heads")
        check_choice("tuning", self.tuning, get_args(Tuning))
        check_choice("pooling", self.pooling, get_args(Pooling))
        for edges in self.without_edges:
            check_choice("a type of edge", edges, get_args(EdgeType))

    @classmethod
    def preset(cls, name: Preset, **changes: Any) -> DeckerOptions:
        check_choice("the preset", name, get_args(Preset))
        return replace(_PAPER if name == "paper" else cls(), **changes)


_PAPER = DeckerOptions(
    encoder="microsoft/deberta-v3-large",
    tuning="full",
    joint=False,
    depths=(1.0,),
    token_means=False,
    facts=5,
    width=0,
    input_dropout=0.0,
    epochs=20,
    batch_size=16,
    learning_rate=9e-6,
    attention_learning_rate=9e-6,
)
PAPER_RETRIEVAL: dict[str, Any] = {"pipeline": "paper", "retriever": "dense"}
"""The `CheckOptions` of the paper: whole passages, from a KB with Contriever's vectors."""

VARIANTS: dict[str, dict[str, Any]] = {
    "no-facts": {"facts": 0},
    "no-graph": {"concepts": 0},
    "no-knowledge": {"facts": 0, "concepts": 0},
    "no-question-node": {"question_node": False},
    "no-edge-types": {"edge_types": False},
    **{f"no-{edges}": {"without_edges": (edges,)} for edges in get_args(EdgeType)},
    **{f"{kind}-pooling": {"pooling": kind} for kind in get_args(Pooling)[1:]},
}
"""The rows of the paper's Tables 2 and 4, as changes to the options."""
