"""Fitting the evidence scorer, and its calibration, to claims with gold evidence."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import InputError
from kbkit.evidence.finder import SCORER_TOKENS, EvidenceFinder, steps
from kbkit.evidence.gold import GOLD_FIELDS, gold_of, labelled_passages
from kbkit.evidence.options import CheckOptions, TrainOptions
from kbkit.evidence.queries import queries
from kbkit.files.atomic import replacing
from kbkit.files.outputs import check_folder
from kbkit.models.runner import RunOptions
from kbkit.records import Claim

log = logging.getLogger(__name__)

_FEWEST_CLAIMS = 5
_HELD_OUT = 0.2

type Floats = NDArray[np.float64]


class Training(Struct, frozen=True):
    """The losses are log losses on the held-out claims, which also fit the calibration."""

    folder: str
    claims: int
    held_out: int
    positives: int
    negatives: int
    loss_before: float
    loss_after: float


def fit_scorer(
    claims: Sequence[Claim],
    kb: KnowledgeBase,
    folder: Path,
    options: CheckOptions,
    training: TrainOptions,
) -> Training:
    check_folder(folder)
    finder = EvidenceFinder(options)
    groups = _examples(claims, kb, finder, options)
    order = np.random.default_rng(options.seed).permutation(len(groups))
    held_out = max(1, round(_HELD_OUT * len(groups)))
    held, train = ([x for at in part for x in groups[at]] for part in np.split(order, [held_out]))
    truth = np.array([gold for _, gold in held], np.float64)

    from kbkit.models.tuning import Tuner

    folder.parent.mkdir(parents=True, exist_ok=True)
    with replacing(folder) as scratch:  # Entered first, so that no training is done in vain.
        run = RunOptions(SCORER_TOKENS, device=options.device)
        tuner = Tuner(finder.checkpoint, train, held, run, options.seed)
        before = _log_loss(tuner.logits(), truth)
        tuner.fit(training.epochs, training.learning_rate)
        logits = tuner.logits()
        slope, shift = platt_scaling(logits, truth)
        tuner.rescale(slope, shift)
        tuner.save(scratch)
    positives = sum(gold for _, gold in (*held, *train))
    negatives = len(held) + len(train) - positives
    after = _log_loss(slope * logits + shift, truth)
    return Training(str(folder), len(groups), held_out, positives, negatives, before, after)


def _examples(
    claims: Sequence[Claim], kb: KnowledgeBase, finder: EvidenceFinder, options: CheckOptions
) -> list[list[tuple[tuple[str, str], bool]]]:
    groups = []
    for step in steps(queries(claims, options)):
        for query, retrieved in zip(step, finder.candidates(step, kb), strict=True):
            if gold := gold_of(query.claim, kb):
                passages = labelled_passages(gold, retrieved, kb)
                groups.append(
                    [((query.claim.text, text), truth) for text, truth in passages.items()]
                )
    if len(groups) < _FEWEST_CLAIMS:
        raise InputError(
            f"{len(groups)} claims have gold evidence, and training needs {_FEWEST_CLAIMS}. "
            f"Put the sentences in a field named {' or '.join(GOLD_FIELDS)}; evidence given by "
            f"document id must be in {kb.name}"
        )
    if len(groups) < len(claims):
        log.info("%d claims have no gold evidence, and are left out.", len(claims) - len(groups))
    return groups


def _log_loss(logits: Floats, truth: Floats) -> float:
    return float((np.logaddexp(0, logits) - truth * logits).mean())


def platt_scaling(logits: Floats, truth: Floats) -> tuple[float, float]:
    """The slope and shift that make the logits' sigmoid a probability."""
    from scipy.optimize import minimize

    # Platt's softened targets keep the slope finite when a few examples separate perfectly.
    positives, negatives = truth.sum(), (1 - truth).sum()
    targets = np.where(truth > 0, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    fitted = minimize(
        lambda line: _log_loss(line[0] * logits + line[1], targets),
        [1.0, 0.0],
        bounds=[(0.01, None), (None, None)],
    )
    return float(fitted.x[0]), float(fitted.x[1])
