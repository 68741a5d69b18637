"""`verify`, `profile` and `evaluate`: each is one call to a new `Checker`."""

from collections.abc import Iterator

from kbkit.api.checker import Checker
from kbkit.api.inputs import Bases
from kbkit.api.labelled import ClaimSets
from kbkit.api.opening import StrPath
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims
from kbkit.evidence.options import CheckOptions
from kbkit.records import Verdict
from kbkit.sources.reading import Sources
from kbkit.suitability.profile import Profile
from kbkit.suitability.results import Evaluation


def verify(
    claims: Claims,
    kbs: Bases | None = None,
    *,
    sources: Sources | None = None,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> list[Verdict]:
    """Check claims against `kbs`, or `sources`, or else each claim's own. Verdicts are in order."""
    return Checker(kbs, options, sources=sources).verify(claims, report=report, reading=reading)


def iter_verdicts(
    claims: Claims,
    kbs: Bases | None = None,
    *,
    sources: Sources | None = None,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Iterator[Verdict]:
    """As `verify`, giving verdicts as they are reached. The report is written after the last."""
    checker = Checker(kbs, options, sources=sources)
    yield from checker.iter_verdicts(claims, report=report, reading=reading)


def profile(
    claims: Claims,
    kbs: Bases,
    *,
    exhaustive: bool = False,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Profile:
    """Rank knowledge bases for a claim set, which needs no labels.

    Claims are sampled until the ranking is settled. `exhaustive` or `report` scores them all.
    """
    checker = Checker(kbs, options)
    return checker.profile(claims, exhaustive=exhaustive, report=report, reading=reading)


def evaluate(
    claim_sets: ClaimSets,
    kbs: Bases | None = None,
    *,
    sources: Sources | None = None,
    sample: int | None = None,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Evaluation:
    """Check every claim set against every knowledge base. `sample` caps the claims of each set."""
    checker = Checker(kbs, options, sources=sources)
    return checker.evaluate(claim_sets, sample=sample, report=report, reading=reading)
