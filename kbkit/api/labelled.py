"""Labelled claim sets, as `evaluate` and training take them."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path

import numpy as np

from kbkit.api.opening import StrPath
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.errors import InputError, OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.queries import Query, queries
from kbkit.records import Claim, Label

log = logging.getLogger(__name__)

ClaimSets = StrPath | Sequence[Claims] | Mapping[str, Claims]
"""One claim file, several claim sets, or claim sets by name. A file may be `NAME=PATH`."""


def labelled_sets(
    claim_sets: ClaimSets,
    sample: int | None,
    options: CheckOptions,
    reading: ClaimOptions | None,
    *,
    unsupported: bool = False,
) -> dict[str, list[Query]]:
    """The labelled claims of each set, by its name. `sample` caps each.

    With `unsupported`, claims of which no more than that is known are kept too.
    """
    if sample is not None and sample < 1:
        raise OptionError(f"the sample must have at least one claim, not {sample}")
    tasks: dict[str, list[Query]] = {}
    for given_name, source in _named(claim_sets):
        claim_set = read_claims(source, replace(reading or ClaimOptions(), check_labels=True))
        name = base = given_name or claim_set.name
        if name in tasks:
            name = f"{base}~{len(tasks) + 1}"
        kept = _gradable(name, claim_set.claims, options, sample, unsupported)
        tasks[name] = queries(kept, options, claim_set.paths)
    return tasks


def _named(claim_sets: ClaimSets) -> list[tuple[str | None, Claims]]:
    if isinstance(claim_sets, str | os.PathLike):
        claim_sets = [claim_sets]
    if not claim_sets:
        raise OptionError("name at least one claim set")
    if isinstance(claim_sets, Mapping):
        return list(claim_sets.items())
    if any(isinstance(item, Claim | Mapping) for item in claim_sets):
        raise OptionError("evaluate takes a list of claim sets. Pass a list of claims as [claims]")
    return list(map(_split_name, claim_sets))


def _split_name(source: Claims) -> tuple[str | None, Claims]:
    """`NAME=PATH` names a set, unless the whole is a path, as `split=dev/claims.csv` may be."""
    if isinstance(source, str) and not (Path(source).exists() or glob(source)):  # noqa: PTH207
        name, _, path = source.partition("=")
        if name and path and "/" not in name:
            return name, path
    return None, source


def _gradable(
    name: str, claims: Sequence[Claim], options: CheckOptions, sample: int | None, unsupported: bool
) -> list[Claim]:
    labels = [Label.SUPPORTED, Label.REFUTED] if options.binary else list(Label)
    kept = [
        claim for claim in claims if claim.label in labels or (unsupported and claim.unsupported)
    ]
    wanted = f"labelled {', '.join(labels[:-1])} or {labels[-1]}"
    if not kept:
        raise InputError(
            f"{name} has no claim {wanted}, so there is nothing to evaluate or learn. Name the "
            "column of labels with --label-field, or use `profile` or `verify`, which need none"
        )
    if len(kept) < len(claims):
        log.warning("%s: left out %d claims that are not %s", name, len(claims) - len(kept), wanted)
    chosen = np.random.default_rng(options.seed).permutation(len(kept))[:sample]
    return [kept[place] for place in sorted(chosen)]
