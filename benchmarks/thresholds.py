"""Fit the bundled verifier's calibration, and measure it with each set left out in turn.

    python -m benchmarks.thresholds DATA KBS [--write]

It uses the tenth of each training split that the verifier was not trained on. `--write` replaces
the fitted values in the bundled thresholds.json, and keeps the others.
"""

from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np
from msgspec import structs
from scipy.optimize import minimize
from scipy.special import expit

import kbkit
from benchmarks.claim_sets import knowledge_bases, parser, sample
from kbkit.evidence.finder import steps
from kbkit.evidence.queries import queries
from kbkit.evidence.thresholds import FILE, Calibration, Thresholds, fitted_in
from kbkit.suitability.metrics import is_right, truth_of
from kbkit.verification.cases import Case
from kbkit.verification.deciders import BUNDLED, verifier_for
from kbkit.verification.deciding import PassageDecider, independent
from kbkit.verification.judging import Judge
from kbkit.verification.verifier import LABELS
from kbkit.verification.weighing import binary_features, calibrated, pooled, relevance_of

MOST_PASSAGES = 4
SIZE = 200


class Table(NamedTuple):
    """A row for each claim that had something to read, and a column for each passage."""

    readings: np.ndarray
    relevance: np.ndarray
    present: np.ndarray
    right: np.ndarray
    """Which labels are right for each claim."""

    def probabilities(self, calibration, attention):
        each = calibrated(self.readings, self.relevance, calibration)
        return pooled(each, self.relevance, attention, self.present)


def read_labelled(path):
    return kbkit.read_claims(path, kbkit.ClaimOptions(check_labels=True)).claims


def held_out(path, size=SIZE):
    claims = read_labelled(path)
    # Check-COVID repeats claims as NOT_ENOUGH_INFO beside the abstract that settles them.
    settled = {claim.text for claim in claims if claim.label is not kbkit.Label.NOT_ENOUGH_INFO}
    sound = (
        c for c in claims if c.label is not kbkit.Label.NOT_ENOUGH_INFO or c.text not in settled
    )
    return sample([claim for claim in sound if crc32(claim.text.encode()) % 10 == 0], size)


def with_sources(claim, sources, **changes):
    return structs.replace(claim, meta={"sources": sources}, **changes)


def read(claims, kb, thresholds, *, binary=False):
    """The decider, and what it read of each claim."""
    checker = kbkit.Checker(kb, kbkit.CheckOptions(binary=binary))
    verifier, _, _ = verifier_for(checker.options)
    decider, readings = PassageDecider(Judge(verifier, thresholds), "", [], binary=binary), []
    for step in steps(queries(claims, checker.options)):
        found = checker.finder.find(step, checker.kbs)
        readings += decider.read(
            [Case(q.claim, row[0]) for q, row in zip(step, found, strict=True)]
        )
    return decider, readings


def table_of(claims, kb=None):
    _, readings = read(claims, kb, Thresholds())
    readings = [one for one in readings if one.judgements]
    rows = np.full((len(readings), MOST_PASSAGES, 3), 1 / 3)
    scores, present = np.zeros((2, len(readings), MOST_PASSAGES))
    for at, one in enumerate(readings):
        for place, judgement in enumerate(independent(one.judgements)):
            rows[at, place], scores[at, place] = judgement.probabilities, judgement.passage.score
            present[at, place] = 1
    right = [[is_right(truth_of(one.case.claim), label) for label in LABELS] for one in readings]
    return Table(rows, relevance_of(scores), present, np.array(right))


def as_calibration(values):
    scale, *rest = (round(float(value), 3) for value in values)
    return Calibration(scale, tuple(rest[:2]), tuple(rest[2:]))


def fit(tables, attention, penalty):
    """Each set counts the same, and the values are drawn a little towards no change."""
    start = np.array([0.99, 0, 0, 0, 0])

    def loss(values):
        calibration = Calibration(values[0], tuple(values[1:3]), tuple(values[3:]))
        shares = ((t.probabilities(calibration, attention) * t.right).sum(1) for t in tables)
        return np.mean([-np.log(each.clip(1e-3)).mean() for each in shares]) + penalty * np.sum(
            (values - start) ** 2
        )

    return as_calibration(minimize(loss, start).x)


def describe(table, calibration, attention):
    probabilities = table.probabilities(calibration, attention)
    top = probabilities.argmax(1)
    right, confidence = table.right[np.arange(len(top)), top], probabilities.max(1)
    by_band, _ = np.histogram(confidence, 10, (0, 1), weights=confidence - right)
    return f"{len(top)} | {right.mean():.1%} | {np.abs(by_band).sum() / len(top):.3f}"


def fit_and_measure(tables, standard, attention, penalty):
    for name, table in tables.items():
        others = fit([other for other in tables.values() if other is not table], attention, penalty)
        raw = describe(table, Calibration(), attention).rpartition("| ")[2]
        print(f"| {name} | {describe(table, others, attention)} | {raw} |", flush=True)
    return structs.replace(standard, calibration=fit(tables.values(), attention, penalty))


def fit_binary(sets, kb, thresholds):
    features, truth, weights = [], [], []
    for claims in sets:
        decider, readings = read(claims, kb, thresholds, binary=True)
        features += [binary_features(*decider.for_and_against(one)) for one in readings]
        truth += [claim.label is kbkit.Label.SUPPORTED for claim in claims]
        weights += [1 / len(claims)] * len(claims)
    features, signs = np.array(features), 2 * np.array(truth) - 1

    def loss(values):
        return (
            np.average(-np.log(expit(signs * (features @ values))), weights=weights)
            + 0.01 * values @ values
        )

    return tuple(minimize(loss, np.zeros(features.shape[1])).x.round(3).tolist())


def main():
    options = parser(__doc__)
    options.add_argument("--write", action="store_true")
    arguments = options.parse_args()
    data, kbs = arguments.data, knowledge_bases(arguments)
    fever = held_out(data / "claims/fever/train.jsonl")
    scifact = held_out(data / "claims/scifact/claims_train.jsonl")
    in_hand = {
        name: held_out(data / "grounded" / name / "train.jsonl.zst")
        for name in ("check-covid", "infotabs", "wice")
    }
    cited = ((c, kbs["abstracts"][f"scifact/{c.meta['cited_doc_ids'][0]}"]) for c in scifact)
    in_hand["SciFact's cited abstract"] = [with_sources(c, [one.to_dict()]) for c, one in cited]
    in_hand["Unrelated sources"] = [
        with_sources(claim, other.meta["sources"], label=kbkit.Label.NOT_ENOUGH_INFO)
        for claim, other in zip(fever, in_hand["infotabs"][:60], strict=False)
    ]
    # The verifier was not trained on this set at all, so it shows how far to trust it elsewhere.
    climate = sample(read_labelled(data / "claims/climate-fever/train.jsonl"), 250)
    in_hand["Climate-FEVER's own sentences"] = [
        with_sources(
            c, [{"title": e["article"], "text": e["evidence"]} for e in c.meta["evidences"]]
        )
        for c in climate[:120]
    ]
    retrieved = {
        "Climate-FEVER": table_of(climate, kbs["wikipedia"]),
        "FEVER": table_of(fever, kbs["wikipedia"]),
        "SciFact": table_of(scifact, kbs["abstracts"]),
    }
    thresholds = fitted_in(BUNDLED) or Thresholds()
    print(
        "| Left out | Claims | Right | Calibration error | Without calibration |\n"
        + "|---" * 5
        + "|"
    )
    given = {name: table_of(claims) for name, claims in in_hand.items()}
    thresholds = structs.replace(
        thresholds,
        in_hand=fit_and_measure(given, thresholds.in_hand, thresholds.attention, 0.002),
        # Where the corpus lacks the evidence, labels reward guessing, so these move less.
        retrieved=fit_and_measure(retrieved, thresholds.retrieved, thresholds.attention, 0.1),
    )
    decided = [claim for claim in fever if claim.label is not kbkit.Label.NOT_ENOUGH_INFO]
    two_way = decided, held_out(data / "claims/creak/train.json", 130)
    thresholds = structs.replace(
        thresholds, binary=fit_binary(two_way, kbs["wikipedia"], thresholds)
    )
    text = msgspec.json.format(msgspec.json.encode(thresholds)) + b"\n"
    print(text.decode())
    if arguments.write:
        (BUNDLED / FILE).write_bytes(text)


if __name__ == "__main__":
    main()
