"""`verify`: what does the evidence say of each claim?"""

import logging
from collections.abc import Iterator

from kbkit.api.inputs import Bases, open_all, provenance, report_path
from kbkit.api.opening import StrPath, open
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.evidence.finder import EvidenceFinder
from kbkit.evidence.options import CheckOptions
from kbkit.records import Verdict
from kbkit.reports.files import write_report
from kbkit.reports.of_verdicts import verdict_report
from kbkit.suitability.selection import check_claims
from kbkit.verification.nli import NliVerifier, PaperVerifier
from kbkit.verification.verifier import Verifier

log = logging.getLogger(__name__)


def make_verifier(options: CheckOptions) -> Verifier:
    if options.verifier == "decker":
        from kbkit.verification.decker.verifier import DeckerVerifier

        return DeckerVerifier(open(options.graph).graph if options.graph else None, options)
    if options.graph or options.decker_model:
        log.warning("--graph and --decker-model are used only with --verifier decker.")
    if options.pipeline == "paper":
        return PaperVerifier(options)
    return NliVerifier(options)


def verify(
    claims: Claims,
    kbs: Bases,
    *,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> list[Verdict]:
    """Check a claim file, or an iterable of claims. Verdicts come in the claims' order."""
    return list(iter_verdicts(claims, kbs, report=report, options=options, reading=reading))


def iter_verdicts(
    claims: Claims,
    kbs: Bases,
    *,
    report: StrPath | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Iterator[Verdict]:
    """As `verify`, giving verdicts as they are reached. The report is written after the last."""
    options, path = options or CheckOptions(), report_path(report, [claims])
    claim_set = read_claims(claims, reading or ClaimOptions())
    bases, finder = open_all(kbs, options), EvidenceFinder(options)
    verifier = make_verifier(options)
    verdicts = []
    for verdict in check_claims(claim_set.claims, bases, finder, verifier, options):
        if path:
            verdicts.append(verdict)
        yield verdict
    if path:
        models = {"scorer": finder.checkpoint, "verifier": verifier.checkpoint}
        made_with = provenance(bases, options, **models)
        if len(bases) > 1:
            made_with["Settings"] += f", select {options.select}"
        write_report(verdict_report(verdicts, claim_set, made_with), path)
