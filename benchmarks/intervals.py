"""By simulation: how often `profile`'s intervals hold, and how often equal bases are called a tie.

    python -m benchmarks.intervals [--runs N]

Confidences are U-shaped, as real ones are. Two knowledge bases have the same true fit and a third
is poor. Runs stop early just as `profile` does.
"""

import argparse

import numpy as np

from benchmarks.measure import print_table
from kbkit.suitability.ranking import Ranking, rank_in_rounds

SPREAD = 0.3
POOR = 0.01


def simulate(claims, fit, exhaustive, seed):
    fits = np.array([fit, fit, POOR])
    table = np.random.default_rng(seed).beta(SPREAD * fits, SPREAD * (1 - fits), (claims, 3))
    ranking = Ranking(table) if exhaustive else rank_in_rounds(claims, table.__getitem__)
    return ranking.fit(0).spans(fit), ranking.fit(2).spans(POOR), ranking.lead(0, 1).spans(0)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--runs", type=int, default=300)
    runs = options.parse_args().runs
    rows = []
    for claims, fit, exhaustive in [
        (30, 0.7, True),
        (1000, 0.5, True),
        (1000, 0.2, False),
        (1000, 0.7, False),
    ]:
        shares = np.mean([simulate(claims, fit, exhaustive, seed) for seed in range(runs)], 0)
        mode = "Exhaustive" if exhaustive else "Sampled"
        rows.append([claims, str(fit), mode, *(f"{share:.1%}" for share in shares)])
    header = [
        "Claims",
        "True fit",
        "Mode",
        "Interval holds",
        "The poor one's holds",
        "Called a tie",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
