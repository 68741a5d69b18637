"""From labelled claims and their evidence to a Decker in a folder, or to its score on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from kbkit.evidence.options import CheckOptions
from kbkit.graph.graph import Graph
from kbkit.models.checkpoint import findable, locate
from kbkit.models.runs import resumable
from kbkit.models.trainer import best_of
from kbkit.records import Label
from kbkit.verification.cases import Case
from kbkit.verification.decker.feed import Feed
from kbkit.verification.decker.learner import Learner
from kbkit.verification.decker.options import DeckerOptions
from kbkit.verification.decker.results import DeckerTraining
from kbkit.verification.decker.saved import TUNED_ENCODER, Settings
from kbkit.verification.decker.task import DeckerTask, Split
from kbkit.verification.decker.texts import TunedTexts
from kbkit_decker import checkpoints


@dataclass(frozen=True, slots=True)
class Splits:
    """Labelled claims with their evidence. `dev` chooses the epoch, and `tests` only measure."""

    labels: list[Label]
    train: Sequence[Case]
    dev: Sequence[Case]
    tests: Sequence[Case]
    graph: Graph | None


def _prepare(splits: Splits, feed: Feed) -> tuple[DeckerTask, Split]:
    """The task of training, and the test split."""
    train, dev, tests = (
        Split(
            list(map(feed.example, cases)),
            torch.tensor([splits.labels.index(c.claim.label) for c in cases if c.claim.label]),
        )
        for cases in (splits.train, splits.dev, splits.tests)
    )
    learner = Learner(feed, train.examples, [*dev.examples, *tests.examples], len(splits.labels))
    return DeckerTask(learner, feed.decker, train, dev), tests


def train_and_test(
    splits: Splits, decker: DeckerOptions, options: CheckOptions
) -> NDArray[np.bool_]:
    """Train a model, and say which of the test claims it gets right."""
    task, tests = _prepare(splits, Feed(locate(decker.encoder), splits.graph, decker, options))
    task.fit(options.seed)
    return (task.logits(tests.examples).argmax(1) == tests.answers).numpy()


def fit_decker(
    splits: Splits, folder: Path, decker: DeckerOptions, options: CheckOptions
) -> DeckerTraining:
    decker = replace(
        decker,
        encoder=findable(decker.encoder),
        concept_model=findable(decker.concept_model),
        concepts=decker.concepts if splits.graph else 0,
    )
    feed = Feed(encoder := locate(decker.encoder), splits.graph, decker, options)
    task, _ = _prepare(splits, feed)
    if not any(example.outline.concepts for example in task.train.examples):
        decker = replace(decker, concepts=0)  # Its weights for concepts are never trained.
    settings = Settings(splits.labels, options.pipeline, encoder.fingerprint(), decker)
    examples = [
        (one.claim, one.fact_texts, one.subgraph, answer)
        for split in (task.train, task.dev)
        for one, answer in zip(split.examples, split.answers.tolist(), strict=True)
    ]
    with resumable(folder, (settings, options.seed, examples)) as state:
        epochs = task.fit(options.seed, state)
        task.calibrate()
        if isinstance(task.learner.texts, TunedTexts):
            task.learner.texts.save(folder / TUNED_ENCODER)
        checkpoints.save(task.learner.model, msgspec.to_builtins(settings), folder)
    sizes = len(splits.train), len(splits.dev)
    return DeckerTraining(str(folder), splits.labels, *sizes, epochs, best_of(epochs))
