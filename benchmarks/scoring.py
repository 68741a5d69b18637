"""Evidence scoring against sentence-transformers' `CrossEncoder.predict`.

    python -m benchmarks.scoring DATA KBS [--pairs N]

The pairs are claims with sentences of their top documents. Models are loaded and warm, and the
score cache is empty.
"""

import os
import tempfile

import numpy as np
import torch
from scipy.special import expit
from sentence_transformers import CrossEncoder

from benchmarks.claim_sets import knowledge_bases, mixed_claims, parser, sample
from benchmarks.measure import best_of
from kbkit.models.checkpoint import locate
from kbkit.models.runner import Runner, RunOptions
from kbkit.verification.candidates import sentences_of
from kbkit.verification.evidence import SCORER_TOKENS
from kbkit.verification.options import DEFAULT_SCORER


def main():
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, default=2000)
    arguments = options.parse_args()
    claims = mixed_claims(arguments, 200)
    pairs = [
        (claim, sentence.passage)
        for kb in list(knowledge_bases(arguments).values())[:2]
        for claim, hits in zip(claims, kb.search_many(claims, 5), strict=True)
        for hit in hits
        for sentence in sentences_of(hit)
    ]
    pairs = sample(list(dict.fromkeys(pairs)), arguments.pairs)
    checkpoint = locate(DEFAULT_SCORER)
    plain = CrossEncoder(str(checkpoint.folder))
    halved = CrossEncoder(str(checkpoint.folder), model_kwargs={"dtype": torch.bfloat16})

    def ours(some):
        with tempfile.TemporaryDirectory() as os.environ["KBKIT_CACHE"]:
            return Runner(checkpoint, RunOptions(SCORER_TOKENS)).run(some).logits[:, 0]

    scorers = {
        "CrossEncoder, defaults": plain.predict,
        "CrossEncoder, bfloat16, batches of 16": lambda some: halved.predict(some, batch_size=16),
        "kbkit": ours,
    }
    results, seconds = [], []
    for name, score in scorers.items():
        score(pairs[:64])
        seconds.append(best_of(1, lambda score=score: results.append(expit(score(pairs)))))
        change = np.abs(results[-1] - results[0]).max()
        print(f"{name}: {len(pairs) / seconds[-1]:.0f} pairs/s, largest change {change:.3f}")
    print("kbkit is {:.2f} and {:.2f} times as fast".format(*(s / seconds[-1] for s in seconds)))


if __name__ == "__main__":
    main()
