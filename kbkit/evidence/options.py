"""The settings of a claim-checking run."""

import os
from dataclasses import dataclass, field
from typing import Literal, get_args

from kbkit.errors import OptionError
from kbkit.records import Verifier
from kbkit.retrieval.protocol import Method, Where

DEFAULT_SCORER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

Pipeline = Literal["default", "paper"]
Select = Literal["best", "all", "per-claim"]
VerifierName = Literal["nli", "decker", "llm"]


def check_choice(name: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise OptionError(f"{name} must be one of {', '.join(choices)}, not {given!r}")


@dataclass(frozen=True, slots=True)
class CheckOptions:
    """How evidence is found and judged. Models are hub names or folders."""

    pipeline: Pipeline = "default"
    scorer: str = DEFAULT_SCORER
    retriever: Method | None = None
    """By default `hybrid` where a knowledge base has vectors, and otherwise `bm25`."""
    where: Where | None = None
    before: str | None = None
    """A date, or the name of a date column of the claims."""
    verifier: VerifierName | Verifier = "nli"
    nli_model: str = DEFAULT_NLI
    """The default one runs with kbkit's adapter, unless the pipeline is the paper's."""
    nli_labels: tuple[str, ...] | None = None
    """The NLI model's outputs in order, for a model whose own labels do not say."""
    graph: str | os.PathLike[str] | None = None
    """The graph knowledge base that Decker reads."""
    decker_model: str | os.PathLike[str] | None = None
    """A folder from `train_decker`, to use in place of the bundled weights."""
    binary: bool = False
    select: Select = "best"
    seed: int = 0
    device: str | None = None
    float32: bool = False
    ray: str | None = None
    """The address of a Ray cluster to run the models on."""
    llm_url: str | None = field(default=None, repr=False)
    """For the verifier `llm`, as in `LlmOptions`."""
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_budget: int | None = None

    def __post_init__(self) -> None:
        check_choice("pipeline", self.pipeline, get_args(Pipeline))
        check_choice("select", self.select, get_args(Select))
        if isinstance(self.verifier, str):
            check_choice("verifier", self.verifier, get_args(VerifierName))
        elif not callable(getattr(self.verifier, "judge", None)):
            raise OptionError(
                f"the verifier {type(self.verifier).__name__} has no method judge(pairs)"
            )
        if self.seed < 0:
            raise OptionError(f"the seed must not be negative, and is {self.seed}")


@dataclass(frozen=True, slots=True)
class TrainOptions:
    """With no epochs, only the calibration is fitted."""

    epochs: int = 1
    learning_rate: float = 3e-5

    def __post_init__(self) -> None:
        if self.epochs < 0 or not 0 < self.learning_rate < 1:
            raise OptionError("epochs must be 0 or more, and the learning rate between 0 and 1")
