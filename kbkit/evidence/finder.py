"""Evidence selection: retrieve documents, cut them into sentences in context, and score each."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from kbkit.errors import ModelError
from kbkit.evidence.candidates import Candidate, are_mostly_copies, most_promising, rated
from kbkit.evidence.findings import Findings, Sentence, best_first
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.pipelines import selection_of
from kbkit.evidence.queries import Query
from kbkit.evidence.retrieving import Searchable, lookup_in, members_of, rarities, retrieve
from kbkit.models.checkpoint import locate
from kbkit.models.remote import RemoteRunner, runner_for
from kbkit.models.runner import RunOptions
from kbkit.progress import stage
from kbkit.text.analyzer import term_set

SCORER_TOKENS = 256

_CLAIMS_A_STEP = 32
_DEEPER = (1, 5, 25)


def steps[Item](items: Sequence[Item], workers: int = 1) -> list[Sequence[Item]]:
    """Enough claims at a time to fill the models' batches, and few enough to keep output coming."""
    size = _CLAIMS_A_STEP * workers
    return [items[at : at + size] for at in range(0, len(items), size)]


class EvidenceFinder:
    def __init__(self, options: CheckOptions) -> None:
        self._where, self._selection = options.where, selection_of(options)
        self.checkpoint = locate(options.scorer)
        if len(self.checkpoint.labels) > 2:
            raise ModelError(
                f"{options.scorer} has {len(self.checkpoint.labels)} outputs; "
                "an evidence scorer has one, or two of which the second means relevant"
            )
        run = RunOptions(SCORER_TOKENS, device=options.device, float32=options.float32)
        self._runner = runner_for(self.checkpoint, run, options.ray)
        self.workers = self._runner.workers.size if isinstance(self._runner, RemoteRunner) else 1

    def find(self, asked: Sequence[Query], kbs: Sequence[Searchable]) -> list[list[Findings]]:
        """For each claim, each knowledge base's findings. All are scored in one go."""
        by_kb = [self._retrieved(asked, kb) for kb in kbs]
        cases = [
            (query.text, of_kb[at], self._within_budget(of_kb[at]))
            for at, query in enumerate(asked)
            for of_kb in by_kb
        ]
        pairs = [(claim, one.passage) for claim, _, chosen in cases for one in chosen]
        outputs = self._runner.run(pairs)
        logits = outputs.logits.astype(np.float64)
        margins = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
        confidences = (0.5 + 0.5 * np.tanh(margins / 2)).tolist()
        scored = zip(confidences, outputs.cut[:, 0].tolist(), strict=True)
        findings = (_ranked(*case, list(islice(scored, len(case[2])))) for case in cases)
        return [list(islice(findings, len(kbs))) for _ in asked]

    def find_all(self, asked: Sequence[Query], kbs: Sequence[Searchable]) -> list[list[Findings]]:
        """`find`, a step at a time, with progress."""
        found: list[list[Findings]] = []
        with stage("Scoring evidence", len(asked)) as advance:
            for step in steps(asked, self.workers):
                found += self.find(step, kbs)
                advance(len(step))
        return found

    def candidates(self, asked: Sequence[Query], kb: Searchable) -> list[list[Candidate]]:
        """For each claim, the sentences to score."""
        return list(map(self._within_budget, self._retrieved(asked, kb)))

    def _retrieved(self, asked: Sequence[Query], kb: Searchable) -> list[list[Candidate]]:
        """For each claim, all the sentences of every member's own top documents."""
        by_member = [self._sentences(asked, member) for member in members_of(kb)]
        return [list(chain.from_iterable(some)) for some in zip(*by_member, strict=True)]

    def _sentences(self, asked: Sequence[Query], kb: Searchable) -> list[list[Candidate]]:
        """Where copies of one story fill the top of a search, it is made again, deeper."""
        selection, lookup = self._selection, lookup_in(kb)
        found: list[list[Candidate]] = [[] for _ in asked]
        wanting = [at for at, query in enumerate(asked) if query.text]
        for factor in _DEEPER if selection.sentences else _DEEPER[:1]:
            depth, some = selection.documents * factor, [asked[at] for at in wanting]
            searches = retrieve(kb, some, depth, self._where, selection.small) if some else []
            crowded = []
            for at, (hits, in_hand) in zip(wanting, searches, strict=True):
                outlines = [selection.outline(hit, lookup, in_hand=in_hand) for hit in hits]
                found[at] = list(rated(outlines, _term_weights(asked[at].text, kb)))
                is_full = len(hits) == depth and not in_hand
                if is_full and are_mostly_copies(found[at], selection.documents):
                    crowded.append(at)
            wanting = crowded
        return found

    def _within_budget(self, found: list[Candidate]) -> list[Candidate]:
        if not self._selection.sentences:
            return found
        in_hand = all(one.outline.in_hand for one in found)
        return most_promising(
            found, self._selection.small if in_hand else self._selection.sentences
        )


def _ranked(
    claim: str,
    retrieved: Sequence[Candidate],
    chosen: Sequence[Candidate],
    scored: Sequence[tuple[float, bool]],
) -> Findings:
    pairs = zip(chosen, scored, strict=True)
    return Findings(
        best_first(Sentence(claim, candidate, score) for candidate, (score, _) in pairs),
        [outline.hit for outline in dict.fromkeys(one.outline for one in retrieved)],
        any(cut for _, cut in scored),
    )


def _term_weights(claim: str, kb: Searchable) -> dict[str, float]:
    terms = sorted(term_set(claim))
    weights = rarities(kb, terms)
    total = sum(weights) or 1.0
    return {term: weight / total for term, weight in zip(terms, weights, strict=True)}
