"""Verdicts on claims that come with their sources, beside the plain NLI model reading each whole.

python -m benchmarks.grounded DATA [--sample N] [--split dev] [SET ...]
"""

import argparse
from pathlib import Path

import numpy as np

import kbkit
from benchmarks.claim_sets import sample
from kbkit.claims.sources import sources_of
from kbkit.evidence.options import DEFAULT_NLI
from kbkit.evidence.outlines import titled
from kbkit.models.checkpoint import locate
from kbkit.suitability.metrics import is_right, truth_of
from kbkit.text.passages import passage_text
from kbkit.text.structure import statements
from kbkit.verification.nli import NliVerifier
from kbkit.verification.verifier import LABELS

SETS = ("check-covid", "healthver", "infotabs", "wice")
HEADER = (
    "| Set | Claims | Verifier | Right | True against false | False but SUPPORTED | Sure "
    "| Right when sure |"
)


def figures(claims, answers):
    """Accuracy; true against false, among claims that are one of them; false claims supported."""
    rows = np.array([[answer[label] for label in LABELS] for answer in answers])
    truth = np.array(list(map(truth_of, claims)))
    right = [is_right(one, LABELS[top]) for one, top in zip(truth, rows.argmax(1), strict=True)]
    is_true, is_false = truth == "SUPPORTED", np.isin(truth, ["REFUTED", "UNSUPPORTED"])
    against = np.where("UNSUPPORTED" in truth, 1 - rows[:, 0], rows[:, 1])
    told_apart = ((rows[:, 0] > against) == is_true)[is_true | is_false]
    shares = np.mean(right), told_apart.mean(), (rows.argmax(1) == 0)[is_false].mean()
    return [f"{share:.1%}" for share in shares], np.array(right)


def whole_source(claim):
    """Tables are written as `Property: value.`, which the plain model reads far better."""
    return " ".join(
        passage_text(one.title, one.text, statements(one.text))
        if "|" in one.text
        else titled(one.title, one.text)
        for one in sources_of(claim)
    )


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("sets", nargs="*", default=SETS)
    options.add_argument("--sample", type=int, default=600)
    options.add_argument("--split", default="dev")
    arguments = options.parse_intermixed_args()
    plain = NliVerifier(locate(DEFAULT_NLI), kbkit.CheckOptions())
    print(HEADER, "|---" * 8 + "|", sep="\n")
    for name in arguments.sets:
        path = arguments.data / "grounded" / name / f"{arguments.split}.jsonl.zst"
        claims = sample(kbkit.read_claims(path).claims, arguments.sample)
        shares, _ = figures(claims, plain.judge([(c.text, whole_source(c)) for c in claims]))
        print("", name, len(claims), "Plain", *shares, "", "", "", sep=" | ", flush=True)
        verdicts = kbkit.verify(claims)
        shares, right = figures(claims, [verdict.probabilities for verdict in verdicts])
        sure = np.array(
            [v.label is not kbkit.Label.NOT_ENOUGH_INFO and not v.review for v in verdicts]
        )
        print(
            "",
            "",
            "",
            "kbkit",
            *shares,
            f"{sure.mean():.1%}",
            f"{right[sure].mean():.1%}",
            "",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main()
