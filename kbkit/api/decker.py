"""`train_decker` and `ablate`: a Decker for your own claims, and what each of its parts adds."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kbkit.api.checker import Checker
from kbkit.api.inputs import Bases
from kbkit.api.labelled import ClaimSets, labelled_sets
from kbkit.api.opening import StrPath, open
from kbkit.bases.opening import KnowledgeBase
from kbkit.claims.options import ClaimOptions
from kbkit.errors import InputError, OptionError
from kbkit.evidence.findings import pooled
from kbkit.evidence.options import CheckOptions, check_choice
from kbkit.evidence.queries import Query
from kbkit.models.checkpoint import locate
from kbkit.models.runs import check_destination
from kbkit.records import Label
from kbkit.suitability.ablation import FULL, Ablation, compare
from kbkit.verification.cases import Case
from kbkit.verification.decker.options import PAPER_RETRIEVAL, VARIANTS, DeckerOptions
from kbkit.verification.decker.results import DeckerTraining

if TYPE_CHECKING:
    from kbkit.verification.decker.training import Splits

log = logging.getLogger(__name__)

_HELD_OUT = 0.1


def train_decker(
    claims: ClaimSets,
    kbs: Bases,
    output: StrPath,
    *,
    dev: ClaimSets | None = None,
    sample: int | None = None,
    decker: DeckerOptions | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> DeckerTraining:
    """Train on labelled claims, into a new folder. The same call resumes a run that was stopped.

    The graph is `options.graph`. `sample` caps each training set. Without `dev`, a tenth of the
    claims is held out to choose the epoch.
    """
    from kbkit.verification.decker.training import fit_decker

    decker, options = decker or DeckerOptions(), _for_decker(options)
    check_destination(folder := Path(output))
    train, held = _divide(claims, dev, sample, options, reading)
    return fit_decker(_splits(train, held, [], kbs, decker, options), folder, decker, options)


def ablate(
    claims: ClaimSets,
    kbs: Bases,
    tests: ClaimSets,
    *,
    variants: Sequence[str] = tuple(VARIANTS),
    seeds: int = 1,
    dev: ClaimSets | None = None,
    sample: int | None = None,
    decker: DeckerOptions | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Ablation:
    """Train the full model and each variant as `train_decker` would, and score them on `tests`."""
    for name in variants:
        check_choice("a variant", name, tuple(VARIANTS))
    if seeds < 1:
        raise OptionError(f"seeds must be at least 1, not {seeds}")
    from kbkit.verification.decker.training import train_and_test

    decker, options = decker or DeckerOptions(), _for_decker(options)
    train, held = _divide(claims, dev, sample, options, reading)
    test_sets = labelled_sets(tests, None, options, reading)
    splits = _splits(train, held, _together(test_sets), kbs, decker, options)
    right = {}
    for name in dict.fromkeys([FULL, *variants]):
        changed = replace(decker, **VARIANTS.get(name, {}))
        runs = (replace(options, seed=options.seed + run) for run in range(seeds))
        right[name] = np.array([train_and_test(splits, changed, seeded) for seeded in runs])
        log.info("%s: %.1f%% right", name, 100 * right[name].mean())
    return compare(right, {name: len(asked) for name, asked in test_sets.items()})


def _for_decker(options: CheckOptions | None) -> CheckOptions:
    return replace(options or CheckOptions(), verifier="decker")


def _together(sets: Mapping[str, Sequence[Query]]) -> list[Query]:
    return [query for asked in sets.values() for query in asked]


def _divide(
    claims: ClaimSets,
    dev: ClaimSets | None,
    sample: int | None,
    options: CheckOptions,
    reading: ClaimOptions | None,
) -> tuple[list[Query], list[Query]]:
    asked = _together(labelled_sets(claims, sample, options, reading))
    if dev:
        return asked, _together(labelled_sets(dev, None, options, reading))
    # By text, so that a claim that is listed twice cannot be on both sides.
    texts = list(dict.fromkeys(query.claim.text for query in asked))
    order = np.random.default_rng(options.seed).permutation(len(texts))
    held = {texts[place] for place in order[: max(1, round(_HELD_OUT * len(texts)))]}
    return (
        [query for query in asked if query.claim.text not in held],
        [query for query in asked if query.claim.text in held],
    )


def _splits(
    train: Sequence[Query],
    dev: Sequence[Query],
    tests: Sequence[Query],
    kbs: Bases,
    decker: DeckerOptions,
    options: CheckOptions,
) -> Splits:
    from kbkit.verification.decker.training import Splits

    known = {query.claim.label for query in train}
    if missing := [label for label in (Label.SUPPORTED, Label.REFUTED) if label not in known]:
        raise InputError(f"training needs claims labelled {' and '.join(missing)}, and has none")
    if any(query.claim.label not in known for query in (*dev, *tests)):
        raise InputError(
            "some dev or test claims are labelled NOT_ENOUGH_INFO, and no training claim is. "
            "Add such claims, or leave them all out with --binary"
        )
    checker = Checker(kbs, options)
    if all(getattr(options, name) == value for name, value in PAPER_RETRIEVAL.items()):
        for kb in (kb for kb in checker.kbs if isinstance(kb, KnowledgeBase)):
            if "contriever" not in (model := kb.info().dense or "").lower():
                log.warning("The paper retrieves with Contriever, and %s with %s.", kb.name, model)
    graph = open(options.graph).graph if options.graph else None
    # A mistyped model should fail now, and not after the evidence has been scored.
    for model in (decker.encoder, *([decker.concept_model] if graph and decker.concepts else [])):
        locate(model)
    train_cases, dev_cases, test_cases = (
        [
            Case(query.claim, pooled(row) if len(row) > 1 else row[0])
            for query, row in zip(asked, checker.finder.find_all(asked, checker.kbs), strict=True)
        ]
        for asked in (train, dev, tests)
    )
    labels = [label for label in Label if label in known]
    return Splits(labels, train_cases, dev_cases, test_cases, graph)
