"""`train_scorer`: an evidence scorer for your own kind of claims."""

from pathlib import Path

from kbkit.api.opening import Base, StrPath, open
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.evidence.options import CheckOptions, TrainOptions
from kbkit.evidence.training import Training, fit_scorer


def train_scorer(
    claims: Claims,
    kb: Base,
    output: StrPath,
    *,
    training: TrainOptions | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> Training:
    """Tune and calibrate `options.scorer` on claims with gold evidence, into a new folder."""
    claim_set = read_claims(claims, reading or ClaimOptions())
    return fit_scorer(
        claim_set.claims,
        open(kb),
        Path(output),
        options or CheckOptions(),
        training or TrainOptions(),
    )
