"""Accuracy, calibration and recommendations on the six development sets.

    python -m benchmarks.accuracy DATA KBS [--sample N] [--report FILE]

The table of all sets and knowledge bases, and the comparison with the paper's pipeline, use a
seeded sample of N claims a set. The three-way sets are also run on 2N, with their best base.
"""

from statistics import fmean

import kbkit
from benchmarks.claim_sets import DEV, claims_of, knowledge_bases, parser
from kbkit.evidence.options import CheckOptions
from kbkit.records import Label

THREE_WAY = {"FEVER": "wikipedia", "SciFact": "abstracts", "Climate-FEVER": "wikipedia"}
TWO_WAY = {"Fool Me Twice": "wikipedia", "CREAK": "wikipedia"}


def cell_of(claims, kb, **options):
    return kbkit.evaluate([claims], kb, options=CheckOptions(**options)).cells[0]


def describe(cell):
    false = cell.confusion[Label.REFUTED]
    return (
        f"accuracy {cell.accuracy:.3f}, fit {cell.fit:.2f}, ECE {cell.calibration_error:.3f}, "
        f"decided {cell.decided}, unflagged {cell.trusted} of which right {cell.trusted_right}, "
        f"false but SUPPORTED {false[Label.SUPPORTED]} of {sum(false.values())}"
    )


def on_the_best_base(arguments, kbs):
    cells = []
    for name, kb in THREE_WAY.items():
        claims = claims_of(arguments, DEV[name], 2 * arguments.sample)
        cells.append(cell_of(claims, kbs[kb]))
        print(f"{name}, {len(claims)} claims on {kb}: {describe(cells[-1])}")
    decided, trusted = sum(c.decided for c in cells), sum(c.trusted for c in cells)
    print(
        f"mean accuracy {fmean(c.accuracy for c in cells):.3f}; {trusted / decided:.1%} unflagged, "
        f"of which {sum(c.trusted_right for c in cells) / trusted:.1%} right"
    )


def against_the_paper(sets, kbs):
    for name, kb in (THREE_WAY | TWO_WAY).items():
        for pipeline in ("default", "paper"):
            cell = cell_of(sets[name], kbs[kb], pipeline=pipeline, binary=name in TWO_WAY)
            print(f"{name}, {pipeline}{', binary' * (name in TWO_WAY)}: {describe(cell)}")


def whole_table(sets, kbs, report):
    result = kbkit.evaluate(sets, kbs.values(), report=report)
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


def main():
    options = parser(__doc__)
    options.add_argument("--sample", type=int, default=200)
    options.add_argument("--report")
    arguments = options.parse_args()
    kbs = knowledge_bases(arguments)
    sets = {name: claims_of(arguments, file, arguments.sample) for name, file in DEV.items()}
    on_the_best_base(arguments, kbs)
    whole_table(sets, kbs, arguments.report)
    against_the_paper(sets, kbs)


if __name__ == "__main__":
    main()
