"""From labelled claims and their evidence to a Decker in a folder, or to its score on others."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from safetensors import SafetensorError
from xxhash import xxh3_128_hexdigest

from kbkit.errors import ModelError, OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.files.atomic import is_vacant
from kbkit.graph.graph import Graph
from kbkit.models.checkpoint import locate
from kbkit.records import Label
from kbkit.verification.decker.feed import Feed
from kbkit.verification.decker.learner import Learner
from kbkit.verification.decker.options import DeckerOptions
from kbkit.verification.decker.results import DeckerTraining
from kbkit.verification.decker.saved import TUNED_ENCODER, Upbringing
from kbkit.verification.decker.schooling import Exercises, School
from kbkit.verification.decker.texts import TunedTexts
from kbkit.verification.verifier import Case
from kbkit_decker import checkpoints

_UNFINISHED = ".unfinished"


@dataclass(frozen=True, slots=True)
class Course:
    """Labelled claims with their evidence. `dev` chooses the epoch, and `tests` only measure."""

    labels: list[Label]
    taught: Sequence[Case]
    dev: Sequence[Case]
    tests: Sequence[Case]
    graph: Graph | None


def _enrol(course: Course, feed: Feed) -> tuple[School, list[Exercises]]:
    taught, dev, tests = parts = [
        Exercises(
            list(map(feed.example, cases)),
            torch.tensor([course.labels.index(c.claim.label) for c in cases if c.claim.label]),
        )
        for cases in (course.taught, course.dev, course.tests)
    ]
    learner = Learner(feed, taught.examples, [*dev.examples, *tests.examples], len(course.labels))
    return School(learner, feed.decker, feed.options.seed), parts


def examine(course: Course, decker: DeckerOptions, options: CheckOptions) -> NDArray[np.bool_]:
    """Train a model, and say which of the test claims it gets right."""
    feed = Feed(locate(decker.encoder), course.graph, decker, options)
    school, (taught, dev, tests) = _enrol(course, feed)
    school.teach(taught, dev)
    return (school.logits(tests.examples).argmax(1) == tests.answers).numpy()


def check_destination(folder: Path) -> None:
    if not (is_vacant(folder) or (folder / _UNFINISHED).is_dir()):
        raise OptionError(f"{folder} already exists. Name a new folder for the model")


def fit_decker(
    course: Course, folder: Path, decker: DeckerOptions, options: CheckOptions
) -> DeckerTraining:
    decker = replace(
        decker,
        encoder=_findable(decker.encoder),
        concept_model=_findable(decker.concept_model),
        concepts=decker.concepts if course.graph else 0,
    )
    feed = Feed(encoder := locate(decker.encoder), course.graph, decker, options)
    school, (taught, dev, _) = _enrol(course, feed)
    if not any(example.outline.concepts for example in taught.examples):
        decker = replace(decker, concepts=0)  # Its weights for concepts are never trained.
    upbringing = Upbringing(course.labels, options.pipeline, encoder.fingerprint(), decker)
    check_destination(folder)
    (unfinished := folder / _UNFINISHED).mkdir(parents=True, exist_ok=True)
    progress = unfinished / f"{_fingerprint(upbringing, options, taught, dev)}.safetensors"
    try:
        with FileLock(unfinished / "lock", timeout=0):
            if set(unfinished.glob("[!.]*.safetensors")) - {progress}:
                raise OptionError(
                    f"{folder} holds an unfinished run with other claims, evidence or options. "
                    "Repeat that command to resume it, or name a new folder"
                )
            school.teach(taught, dev, progress)
            school.calibrate(dev)
            if isinstance(school.learner.texts, TunedTexts):
                school.learner.texts.save(folder / TUNED_ENCODER)
            checkpoints.save(school.learner.model, msgspec.to_builtins(upbringing), folder)
    except Timeout as error:
        raise OptionError(f"another run is training into {folder}") from error
    except SafetensorError as error:
        raise ModelError(f"the weights in {folder} cannot be read or written: {error}") from error
    shutil.rmtree(unfinished)
    sizes = len(course.taught), len(course.dev)
    return DeckerTraining(str(folder), course.labels, *sizes, school.epochs, school.best)


def _findable(model: str) -> str:
    """A folder's name as it can be found from any working directory. A hub name stays."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


def _fingerprint(upbringing: Upbringing, options: CheckOptions, *parts: Exercises) -> str:
    lessons = [
        (one.claim, one.fact_texts, one.subgraph, answer)
        for part in parts
        for one, answer in zip(part.examples, part.answers.tolist(), strict=True)
    ]
    return xxh3_128_hexdigest(msgspec.msgpack.encode((upbringing, options.seed, lessons)))
