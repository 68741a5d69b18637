"""Evidence scoring against sentence-transformers' `CrossEncoder.predict`.

    python -m benchmarks.scoring DATA KBS [--pairs N] [--device NAME]

The pairs are claims with sentences of their top documents. Models are loaded and warm, and the
score cache is empty.
"""

import os
import tempfile

import numpy as np
from scipy.special import expit
from sentence_transformers import CrossEncoder

from benchmarks import peer_settings
from benchmarks.claim_sets import knowledge_bases, mixed_claims, parser, sample
from kbkit.evidence.candidates import sentences_of
from kbkit.evidence.finder import SCORER_TOKENS
from kbkit.evidence.options import DEFAULT_SCORER
from kbkit.models.checkpoint import locate
from kbkit.models.runner import Runner, RunOptions


def main():
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, help="1,000 on a CPU, and otherwise 50,000")
    peer_settings.add_options(options)
    arguments = options.parse_args()
    count = arguments.pairs or (1000 if peer_settings.on_cpu(arguments) else 50_000)
    claims = mixed_claims(arguments, max(200, count // 50))
    pairs = [
        (claim, sentence.passage)
        for kb in list(knowledge_bases(arguments).values())[:2]
        for claim, hits in zip(claims, kb.search_many(claims, 5), strict=True)
        for hit in hits
        for sentence in sentences_of(hit)
    ]
    pairs = sample(list(dict.fromkeys(pairs)), count)
    checkpoint = locate(DEFAULT_SCORER)
    run = RunOptions(SCORER_TOKENS, device=arguments.device)

    def load_peer(**settings):
        return CrossEncoder(str(checkpoint.folder), max_length=SCORER_TOKENS, **settings).predict

    def ours(some):
        with tempfile.TemporaryDirectory() as os.environ["KBKIT_CACHE"]:
            return Runner(checkpoint, run).run(some).logits[:, 0]

    def change(logits, exact):
        return f"{np.abs(expit(logits) - expit(exact)).max():.3f}"

    error = "Largest change in confidence", change
    peer_settings.race(arguments, load_peer, ours, pairs, "Pairs", error)


if __name__ == "__main__":
    main()
