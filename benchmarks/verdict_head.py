"""Fit the verdict head that kbkit ships, on training splits only.

    python -m benchmarks.verdict_head DATA KBS

It rewrites kbkit/verification/head.safetensors. Run it again after any change to the head's
features or to the default models.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.claim_sets import claims_of, knowledge_bases, parser
from kbkit.evidence.finder import EvidenceFinder, queries, steps
from kbkit.evidence.options import CheckOptions
from kbkit.verification import head
from kbkit.verification.dossier import compile_dossiers
from kbkit.verification.readings import LABELS, NliModel

THREE_WAY = [
    ("fever/train.jsonl", "wikipedia", 1200),
    ("scifact/claims_train.jsonl", "abstracts", 809),
    ("climate-fever/train.jsonl", "wikipedia", 700),
]
TWO_WAY = [("creak/train.json", "wikipedia", 800)]
INVERSE_PENALTY = 0.3
# The vector's many numbers are shrunk before the fit, and so penalised far more than the figures.
VECTOR_SCALE = 0.1


def labelled_dossiers(arguments, sets, model):
    options, kbs = CheckOptions(), knowledge_bases(arguments)
    finder = EvidenceFinder(options)
    for file, kb, size in sets:
        for step in steps(queries(claims_of(arguments, file, size), options)):
            evidence = [findings.relevant for (findings,) in finder.find(step, [kbs[kb]])]
            dossiers = compile_dossiers(model, [q.claim.text for q in step], evidence, alone=True)
            yield from zip((LABELS.index(q.claim.label) for q in step), dossiers, strict=True)


def regression(name, columns, scale, labels):
    """Weights and biases on the raw columns, a row for each label."""
    mean, factor = columns.mean(axis=0), scale / columns.std(axis=0)
    model, scaled = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000), (columns - mean) * factor
    accuracy = cross_val_score(model, scaled, labels).mean()
    print(f"{name}: {len(labels)} claims, cross-validated accuracy {accuracy:.3f}")
    model.fit(scaled, labels)
    weight = model.coef_ * factor
    table = np.column_stack([weight, model.intercept_ - weight @ mean])
    if len(table) == 1:
        table = np.vstack([np.zeros_like(table), table])
    return {f"{name}.weight": table[:, :-1], f"{name}.bias": table[:, -1]}


def fit(name, examples):
    labels, features = zip(*examples, strict=True)
    figures, vectors = map(np.array, zip(*features, strict=True))
    scale = np.repeat([1, VECTOR_SCALE], [figures.shape[1], vectors.shape[1]])
    with_vectors = regression(name, np.hstack([figures, vectors]), scale, labels)
    return with_vectors | regression(f"{name}.plain", figures, 1, labels)


def with_evidence(examples):
    return [(label, head.evidence_features(d, d.joint)) for label, d in examples if d.joint]


def main():
    arguments, model = parser(__doc__).parse_args(), NliModel(CheckOptions())
    three_way = list(labelled_dossiers(arguments, THREE_WAY, model))
    two_way = [example for example in three_way if example[0] < 2]
    two_way += labelled_dossiers(arguments, TWO_WAY, model)
    # Without evidence there is nothing to choose between true and false.
    undecidable = np.mean([label == 2 for label, dossier in three_way if not dossier.joint])
    tensors = {
        **fit("three_way", with_evidence(three_way)),
        **fit("binary", with_evidence(two_way)),
        **fit("unaided", [(label, head.claim_features(d.alone)) for label, d in two_way]),
        "no_evidence": np.array([(1 - undecidable) / 2, (1 - undecidable) / 2, undecidable]),
    }
    print("no evidence:", tensors["no_evidence"])
    tensors = {name: np.ascontiguousarray(values, np.float32) for name, values in tensors.items()}
    tensors["model"] = np.frombuffer(model.identity, np.uint8)
    save_file(tensors, Path(head.__file__).with_name(head.HEAD_FILE))


if __name__ == "__main__":
    main()
