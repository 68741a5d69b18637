"""Train the bundled verifier: python -m benchmarks.verifier_weights DATA TRIALS FACTCHECK ..."""

import argparse
import logging
from pathlib import Path

import msgspec

from benchmarks.verifier_weights.mixture import mixture, second_mixture
from kbkit.api.training import train_verifier
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import ADAPTER_CONFIG
from kbkit.verification.training.options import AdapterOptions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The benchmarks' data folder.")
    parser.add_argument("trials", type=Path, help="A checkout of jayded/evidence-inference.")
    parser.add_argument("factcheck", type=Path, help="A checkout of yuxiaw/Factcheck-GPT.")
    parser.add_argument("--kb", required=True, help="Built from the data's Wikipedia corpus.")
    parser.add_argument(
        "-o", "--output", required=True, help="A new folder. A stopped run resumes."
    )
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    first, second = Path(given.output, "first"), Path(given.output, "second")
    rounds = (
        (mixture, first, AdapterOptions(from_base=True), CheckOptions()),
        (
            second_mixture,
            second,
            AdapterOptions(learning_rate=1.5e-4),
            CheckOptions(nli_model=str(first), seed=1),
        ),
    )
    for mix, folder, training, options in rounds:
        if (folder / ADAPTER_CONFIG).exists():
            continue
        sets = mix(given.data, given.trials, given.factcheck, options.seed)
        print({name: len(rows) for name, rows in sets.items()}, flush=True)
        rows = [row for of_set in sets.values() for row in of_set]
        result = train_verifier(rows, folder, kb=given.kb, training=training, options=options)
        print(msgspec.json.format(msgspec.json.encode(result)).decode(), flush=True)


if __name__ == "__main__":
    main()
