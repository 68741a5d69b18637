"""Train the bundled verifier: python -m benchmarks.verifier_weights DATA TRIALS FACTCHECK ..."""

import argparse
import logging
from pathlib import Path

import msgspec

from benchmarks.verifier_weights.mixture import mixture
from kbkit.api.training import train_verifier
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
    sets = mixture(given.data, given.trials, given.factcheck, seed=0)
    print({name: len(rows) for name, rows in sets.items()}, flush=True)
    rows = [row for of_set in sets.values() for row in of_set]
    result = train_verifier(
        rows, given.output, kb=given.kb, training=AdapterOptions(from_base=True)
    )
    print(msgspec.json.format(msgspec.json.encode(result)).decode())


if __name__ == "__main__":
    main()
