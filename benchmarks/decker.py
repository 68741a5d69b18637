"""`verify --verifier decker` against two direct float32 renderings with the same encoder.

    python -m benchmarks.decker DATA KBS [--sample N]

"paper" encodes the claim and five passages apart, with graph layers as wide as the encoder. Its
own weights are random, which costs the same. "same inputs" runs the bundled model on kbkit's own
texts, so that only the way of running differs. Both pad to the longest text of a batch, and are
given their passages, subgraphs and concept vectors free. kbkit starts with an empty cache.
"""

import os
import sys
import tempfile
import time

import torch
import transformers

import kbkit
from benchmarks.claim_sets import DEV, claims_of, knowledge_bases, parser
from benchmarks.measure import best_of, run
from kbkit.evidence.finder import EvidenceFinder
from kbkit.evidence.queries import queries
from kbkit.models.batches import Tokens
from kbkit.store.manifest import is_base
from kbkit.verification.cases import Case
from kbkit.verification.decker import saved
from kbkit.verification.decker.feed import Feed, concepts_of
from kbkit_decker.architecture import Architecture
from kbkit_decker.graphs import join
from kbkit_decker.model import Decker

BATCH = 8


class Direct:
    def __init__(self, trained, decker, model, graph, options):
        folder = trained.encoder.folder
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.encoder = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        self.feed, self.model = Feed(trained.encoder, graph, decker, options), model.eval()

    def encode(self, texts):
        if not texts:
            return torch.zeros(0, self.feed.readout.width)
        sides = map(list, zip(*texts, strict=True)) if self.feed.decker.joint else [texts]
        inputs = self.tokenizer(
            *sides,
            padding=True,
            truncation=True,
            max_length=256,
            return_token_type_ids=True,
            return_tensors="pt",
        )
        layers = self.encoder(**inputs, output_hidden_states=True).hidden_states[1:]
        ids, types, mask = (inputs[n] for n in ("input_ids", "token_type_ids", "attention_mask"))
        return self.feed.readout(layers, Tokens(ids, types, mask.bool()))

    @torch.inference_mode()
    def answer(self, claims, kb):
        """Each claim's probability of being true, and the seconds that the models took."""
        found = EvidenceFinder(self.feed.options).find(queries(claims, self.feed.options), [kb])
        examples = [
            self.feed.example(Case(c, row[0])) for c, row in zip(claims, found, strict=True)
        ]
        batches = [examples[at : at + BATCH] for at in range(0, len(examples), BATCH)]
        concepts = [self.feed.concept_vectors(concepts_of(batch), 384) for batch in batches]
        start, logits = time.perf_counter(), []
        for batch, vectors in zip(batches, concepts, strict=True):
            asked = self.encode([one.claim for one in batch])
            facts = self.encode([text for one in batch for text in one.fact_texts])
            graphs = join([one.outline for one in batch], self.model.architecture)
            logits.append(self.model(asked, facts, vectors, graphs).logits)
        return torch.cat(logits).softmax(1)[:, 0], time.perf_counter() - start


def main():
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    flags = parser(__doc__)
    flags.add_argument("--sample", type=int, default=32)
    arguments = flags.parse_args()
    kb, graph_path = knowledge_bases(arguments)["wikipedia"], arguments.kbs / "conceptnet"
    if not is_base(graph_path):
        kbkit.build(graph_path, arguments.data / "conceptnet/assertions.csv.gz")
    *claims, first = claims_of(arguments, DEV["CREAK"], arguments.sample + 1)
    settings = {"verifier": "decker", "graph": graph_path, "binary": True}
    options = kbkit.CheckOptions(**settings)

    with tempfile.TemporaryDirectory() as cache:
        os.environ["KBKIT_CACHE"] = cache
        verdicts = kbkit.verify([first], kb, options=options)  # Loads the weights.
        ours = best_of(1, lambda: verdicts.extend(kbkit.verify(claims, kb, options=options)))
        print(f"kbkit, retrieval included: {len(claims) / ours:.2f} claims/s")

        command = [sys.executable, "-m", "kbkit", "verify", "--verifier", "decker", "--kb", kb.path]
        cost = run([*command, "--graph", graph_path, "--claim", "Whales can breathe underwater."])
        print(f"one claim from the shell: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")

        trained, graph = saved.load(None), kbkit.open(graph_path).graph
        direct = Direct(trained, trained.settings.options, trained.model, graph, options)
        exact, seconds = direct.answer(claims, kb)
        fast = torch.tensor([verdict.probabilities["SUPPORTED"] for verdict in verdicts[1:]])
        print(
            f"same inputs: {len(claims) / seconds:.2f} claims/s, ratio {seconds / ours:.1f}; "
            f"probabilities differ by at most {(exact - fast).abs().max():.3f}"
        )

        width = trained.encoder.width
        wide, paper = Decker(Architecture(width, 384, width)), kbkit.DeckerOptions.preset("paper")
        direct = Direct(trained, paper, wide, graph, kbkit.CheckOptions("paper", **settings))
        seconds = direct.answer(claims[:BATCH], kb)[1] / len(claims[:BATCH])
        print(f"paper: {1 / seconds:.2f} claims/s, ratio {seconds * len(claims) / ours:.1f}")


if __name__ == "__main__":
    main()
