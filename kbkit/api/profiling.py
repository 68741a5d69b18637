"""`profile`: which knowledge base can check these claims?"""

from kbkit.api.inputs import Bases, open_all, provenance, report_path
from kbkit.api.opening import StrPath
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.evidence.finder import EvidenceFinder, queries
from kbkit.evidence.options import CheckOptions
from kbkit.reports.files import write_report
from kbkit.reports.of_profile import profile_report
from kbkit.suitability.profile import Profile, summarise, survey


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
    options, path = options or CheckOptions(), report_path(report, [claims])
    asked = queries(read_claims(claims, reading or ClaimOptions()).claims, options)
    bases, finder = open_all(kbs, options), EvidenceFinder(options)
    scored = survey(asked, bases, finder, exhaustive=exhaustive or bool(path), seed=options.seed)
    result = summarise(scored)
    if path:
        made_with = provenance(bases, options, scorer=finder.checkpoint)
        write_report(profile_report(result, made_with, scored), path)
    return result
