"""Accuracy, calibration and recommendations on the six development sets.

    python -m benchmarks.accuracy DATA KBS [PART ...] [--sample N]

Without `--sample`, which is seeded, each part takes the size that docs/evaluate.md gives.
"""

import os
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import kbkit
from benchmarks.claim_sets import DEV, claims_of, knowledge_bases, parser, sample
from kbkit.evidence.options import CheckOptions
from kbkit.records import Label

THREE_WAY = {"FEVER": "wikipedia", "SciFact": "abstracts", "Climate-FEVER": "wikipedia"}
TWO_WAY = {"Fool Me Twice": "wikipedia", "CREAK": "wikipedia"}


def cell_of(claims, kb, **options):
    return kbkit.evaluate([claims], kb, options=CheckOptions(**options)).cells[0]


def describe(cell):
    false, true = cell.confusion[Label.REFUTED], cell.confusion[Label.SUPPORTED]
    return (
        f"accuracy {cell.accuracy:.3f}, fit {cell.fit:.2f}, ECE {cell.calibration_error:.3f}, "
        f"decided {cell.decided}, unflagged {cell.trusted} of which right {cell.trusted_right}, "
        f"SUPPORTED: {false[Label.SUPPORTED]} of {sum(false.values())} false and "
        f"{true[Label.SUPPORTED]} of {sum(true.values())} true"
    )


def on_the_best_base(claims, kbs):
    for name, kb in THREE_WAY.items():
        cell = cell_of(claims(name), kbs[kb])
        errors = {str(cause): count for cause, count in cell.errors.items()}
        print(f"{name} on {kb}: {describe(cell)}\n  {cell.gold}\n  {errors}", flush=True)


def on_the_wrong_base(claims, kbs):
    verdicts = kbkit.verify(claims("FEVER", 1000), kbs["abstracts"])
    decided = sum(verdict.label is not Label.NOT_ENOUGH_INFO for verdict in verdicts)
    print(f"FEVER on abstracts: {decided} verdicts for {len(verdicts)} claims")


def on_news(claims, kbs):
    print(f"Debates on news: {describe(cell_of(claims('Debates'), kbs['news']))}")


def against_the_paper(claims, kbs):
    for name, kb in TWO_WAY.items():
        for pipeline in ("default", "paper"):
            cell = cell_of(claims(name, 300), kbs[kb], pipeline=pipeline, binary=True)
            print(f"{name}, {pipeline}, binary: {describe(cell)}", flush=True)


def retyped(claims, kbs):
    """The second run has a cache of its own, so that every pair is run among other pairs."""
    texts = [claim.text for claim in claims("FEVER", 500)]
    labels = {verdict.claim: verdict.label for verdict in kbkit.verify(texts, kbs["wikipedia"])}
    shuffled = sample(texts, None)
    typed = [
        " " + text.rstrip(".").replace(" ", "  ") + "." * (n % 2) for n, text in enumerate(shuffled)
    ]
    with TemporaryDirectory() as cache, patch.dict(os.environ, KBKIT_CACHE=cache):
        again = kbkit.verify(typed, kbs["wikipedia"])
    changed = sum(labels[text] is not v.label for text, v in zip(shuffled, again, strict=True))
    print(f"Shuffled, respaced, and half without a full stop: {changed} of {len(texts)} change")


def whole_table(claims, kbs):
    sets = {name: claims(name, 50) for name in DEV}
    result = kbkit.evaluate(sets, kbs.values())
    for cell in result.cells:
        print(f"{cell.claims} on {cell.kb}: {describe(cell)}")
    print("fit:", result.fit_correlation, "BM25:", result.bm25_correlation)
    accuracy, costs = {(cell.claims, cell.kb): cell.accuracy for cell in result.cells}, []
    for task in result.tasks:
        profile = kbkit.profile(sets[task.name], kbs.values())
        best = max(accuracy[task.name, kb] for kb in kbs)
        costs.append(best - accuracy[task.name, profile.kbs[0].name])
        print(
            f"{task.name}: majority {task.majority_accuracy:.3f}; {profile.claims} recommend "
            f"{profile.recommended}, and all {task.claims} {task.recommended}"
        )
    print(f"following the recommendation costs {100 * fmean(costs):.2f} points")


PARTS = {
    "best": on_the_best_base,
    "wrong": on_the_wrong_base,
    "news": on_news,
    "binary": against_the_paper,
    "retyped": retyped,
    "table": whole_table,
}


def main():
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", choices=PARTS)
    options.add_argument("--sample", type=int)
    arguments = options.parse_intermixed_args()
    kbs = knowledge_bases(arguments)

    def claims(name, size=None):
        return claims_of(arguments, DEV[name], arguments.sample or size)

    for part in arguments.parts or PARTS:
        PARTS[part](claims, kbs)


if __name__ == "__main__":
    main()
