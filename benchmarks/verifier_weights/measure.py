"""An adapter beside its base model: python -m benchmarks.verifier_weights.measure DATA [ADAPTER]

Each claim is read once with its evidence, with no retrieval, arithmetic or calibration.
"""

import argparse
from pathlib import Path
from random import Random

from benchmarks.verifier_weights.public import grounded
from benchmarks.verifier_weights.rows import Row, records, row
from kbkit.claims.reading import read_claims
from kbkit.models.checkpoint import adapter_config, locate
from kbkit.models.runner import Runner, RunOptions
from kbkit.verification.deciders import BUNDLED
from kbkit.verification.training.examples import examples_of, is_held_out
from kbkit.verification.training.scores import scores_of
from kbkit.verification.verifier import LABELS, meaning_of


def unseen(data: Path) -> dict[str, list[Row]]:
    """Held-out parts of two training sets, and the training splits of two that are not used."""
    random = Random(0)
    covid, tables = (
        [one for one in grounded(data, name) if is_held_out(one["claim"])]
        for name in ("check-covid", "infotabs")
    )
    climate = [
        row(each["claim"], sentence["evidence_label"], sentence["evidence"], sentence["article"])
        for each in records(data / "claims/climate-fever/train.jsonl")
        for sentence in each["evidences"]
        if each["claim_label"] != "DISPUTED"
    ]
    return {
        "Check-COVID": covid,
        "InfoTabS": random.sample(tables, 200),
        "HealthVer": random.sample(grounded(data, "healthver"), 500),
        "Climate-FEVER": [
            one
            for label in ("SUPPORTS", "REFUTES", "NOT_ENOUGH_INFO")
            for one in random.sample([each for each in climate if each["label"] == label], 100)
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("adapter", type=Path, nargs="?", default=BUNDLED)
    given = parser.parse_args()
    models = locate(adapter_config(given.adapter).base), locate(str(given.adapter))
    columns = [list(map(meaning_of, models[0].labels)).index(label) for label in LABELS]
    print("| Set | Pairs | Accuracy | True against false | False claims supported |")
    print("|---" * 5 + "|")
    for name, rows in unseen(given.data).items():
        examples = [one for claim in read_claims(rows).claims for one in examples_of(claim, None)]
        outputs = (Runner(m, RunOptions()).run([one[:2] for one in examples]) for m in models)
        plain, adapted = (scores_of(each.logits[:, columns], examples) for each in outputs)
        cells = (
            f"{100 * getattr(plain, figure):.1f} → {100 * getattr(adapted, figure):.1f}"
            for figure in ("accuracy", "true_against_false", "false_supported")
        )
        print(f"| {name} | {len(examples)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
