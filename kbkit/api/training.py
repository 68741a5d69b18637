"""`train_scorer` and `train_verifier`: models for your own kind of claims."""

from dataclasses import replace
from pathlib import Path

from kbkit.api.opening import Base, StrPath, open
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.evidence.options import CheckOptions, TrainOptions
from kbkit.evidence.training import Training, fit_scorer
from kbkit.verification.training.options import AdapterOptions, VerifierTraining
from kbkit.verification.training.run import fit_verifier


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


def train_verifier(
    claims: Claims,
    output: StrPath,
    *,
    kb: Base | None = None,
    training: AdapterOptions | None = None,
    options: CheckOptions | None = None,
    reading: ClaimOptions | None = None,
) -> VerifierTraining:
    """Adapt `options.nli_model` to labelled claims, into a new folder. The same call resumes.

    A claim is read with its own `sources`, or else its gold evidence, or else what `kb` has on it.
    """
    claim_set = read_claims(claims, replace(reading or ClaimOptions(), check_labels=True))
    return fit_verifier(
        claim_set.claims,
        None if kb is None else open(kb),
        Path(output),
        training or AdapterOptions(),
        options or CheckOptions(),
    )
