"""`kbkit profile` of 1,000 claims against the paper's pipeline made of bm25s and `CrossEncoder`.

    python -m benchmarks.profiling DATA KBS [--peer-claims N]

kbkit is timed as a whole command with an empty score cache, start-up included. The peer's indexes
and model are made ready beforehand; it is timed on the first N claims, and scaled up to 1,000.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bm25s
import numpy as np
from scipy.special import expit
from sentence_transformers import CrossEncoder

from benchmarks.claim_sets import knowledge_bases, mixed_claims, parser
from benchmarks.search import tokenised
from kbkit.evidence.options import DEFAULT_SCORER
from kbkit.evidence.outlines import titled
from kbkit.text.sentences import sentence_spans

CLAIMS = 1000


def peer(claims, kbs):
    """Seconds taken, and each knowledge base's fit."""
    model, seconds, fits = CrossEncoder(DEFAULT_SCORER), 0.0, {}
    for name, kb in kbs.items():
        documents, index = list(kb), bm25s.BM25(k1=0.9, b=0.4)
        index.index(tokenised([f"{d.title} {d.text}" for d in documents]), show_progress=False)
        start = time.perf_counter()
        found, _ = index.retrieve(tokenised(claims), k=5, show_progress=False)
        passages = [
            [
                titled(document.title, document.text[first:last])
                for document in (documents[number] for number in numbers)
                for first, last in sentence_spans(document.text)
            ]
            for numbers in found
        ]
        logits = model.predict(
            [(c, p) for c, some in zip(claims, passages, strict=True) for p in some]
        )
        by_claim = np.split(expit(logits), np.cumsum(list(map(len, passages)))[:-1])
        fits[name] = round(float(np.mean([scores.max(initial=0) for scores in by_claim])), 3)
        seconds += time.perf_counter() - start
    return seconds, fits


def ours(claims, kbs, *options):
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "claims.jsonl")
        file.write_text("\n".join(json.dumps({"claim": claim}) for claim in claims))
        command = [Path(sys.executable).with_name("kbkit"), "profile", file, "--json", *options]
        command += [part for kb in kbs.values() for part in ("--kb", kb.path)]
        start = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | {"KBKIT_CACHE": scratch})
        return time.perf_counter() - start, json.loads(output)


def main():
    options = parser(__doc__)
    options.add_argument("--peer-claims", type=int, default=100)
    arguments = options.parse_args()
    claims, kbs = mixed_claims(arguments, CLAIMS), knowledge_bases(arguments)
    runs = {"default": ours(claims, kbs), "exhaustive": ours(claims, kbs, "--exhaustive")}
    measured, fits = peer(claims[: arguments.peer_claims], kbs)
    scaled = measured * CLAIMS / arguments.peer_claims
    print(f"peer: {measured:.0f} s for {arguments.peer_claims} claims, so {scaled:.0f} s; {fits}")
    for name, (seconds, result) in runs.items():
        fits = {kb["name"]: round(kb["fit"], 3) for kb in result["kbs"]}
        print(
            f"{name}: {seconds:.1f} s, {scaled / seconds:.0f} times as fast, "
            f"{result['claims']} claims scored, recommends {result['recommended']}; {fits}"
        )


if __name__ == "__main__":
    main()
