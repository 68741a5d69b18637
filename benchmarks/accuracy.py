"""Accuracy, calibration and recommendations on the six development sets.

    python -m benchmarks.accuracy DATA KBS [--sample N] [--report FILE]

Each set gives a seeded sample of at most N claims. The paper's pipeline runs on the same claims,
with the knowledge base that `profile` recommends.
"""

from statistics import fmean

import kbkit
from benchmarks.claim_sets import DEV, claims_of, knowledge_bases, parser
from kbkit.records import Label
from kbkit.suitability.metrics import calibration_error
from kbkit.verification.options import CheckOptions

THREE_WAY = ("FEVER", "SciFact", "Climate-FEVER")


def cell_of(claims, kb, **options):
    return kbkit.evaluate([claims], kb, options=CheckOptions(**options)).cells[0]


def share(cell, truth, verdict):
    return f"{cell.confusion[truth][verdict]} of {sum(cell.confusion[truth].values())}"


def main():
    options = parser(__doc__)
    options.add_argument("--sample", type=int, default=400)
    options.add_argument("--report")
    arguments = options.parse_args()
    kbs = knowledge_bases(arguments)
    sets = {name: claims_of(arguments, file, arguments.sample) for name, file in DEV.items()}
    result = kbkit.evaluate(sets, kbs.values(), report=arguments.report)
    cells = {(cell.claims, cell.kb): cell for cell in result.cells}
    for (name, kb), cell in cells.items():
        print(
            f"{name:14}{kb:22} accuracy {cell.accuracy:.3f} fit {cell.fit:.2f} "
            f"ECE {cell.calibration_error:.3f} decided {cell.decided} "
            f"unflagged {cell.trusted} of which right {cell.trusted_right}"
        )
    print("fit:", result.fit_correlation, "BM25:", result.bm25_correlation)

    chosen, regrets, pooled = {}, [], []
    for task in result.tasks:
        claims = sets[task.name]
        profile = kbkit.profile(claims, kbs.values())
        kb = kbs[profile.kbs[0].name]
        chosen[task.name] = ours = cells[task.name, kb.name]
        regrets.append(max(cells[task.name, name].accuracy for name in kbs) - ours.accuracy)
        paper = cell_of(claims, kb, pipeline="paper")
        print(
            f"{task.name}: {task.claims} claims, majority {task.majority_accuracy:.3f}; "
            f"{profile.claims} recommend {profile.recommended} and all {task.recommended}; "
            f"accuracy {ours.accuracy:.3f}, paper {paper.accuracy:.3f} "
            f"(ECE {paper.calibration_error:.3f}); false but SUPPORTED "
            f"{share(ours, Label.REFUTED, Label.SUPPORTED)}, paper "
            f"{share(paper, Label.REFUTED, Label.SUPPORTED)}"
        )
        if task.name in THREE_WAY:
            pooled += zip(claims, kbkit.verify(claims, kb), strict=True)
        else:
            forced = (cell_of(claims, kb, binary=True, pipeline=p) for p in ("default", "paper"))
            print("  binary: {.accuracy:.3f}, paper {.accuracy:.3f}".format(*forced))

    print(f"cost of following the recommendation: {100 * fmean(regrets):.2f} points")
    print(f"mean three-way accuracy: {fmean(chosen[name].accuracy for name in THREE_WAY):.3f}")
    error = calibration_error([c.label is v.label for c, v in pooled], [v for _, v in pooled])
    print(f"calibration error over the three-way sets: {error:.3f}")
    for names in (THREE_WAY, DEV):
        decided, trusted, right = (
            sum(getattr(chosen[name], count) for name in names)
            for count in ("decided", "trusted", "trusted_right")
        )
        print(f"{len(names)} sets: {trusted / decided:.1%} unflagged, {right / trusted:.1%} right")
    print(
        f"FEVER on abstracts: {cells['FEVER', 'abstracts'].decided} of {len(sets['FEVER'])} decided"
    )


if __name__ == "__main__":
    main()
