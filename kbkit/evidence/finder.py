"""Evidence selection: retrieve documents, split them into sentences, and score each."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from kbkit.errors import ModelError
from kbkit.evidence import attribution
from kbkit.evidence.candidates import (
    Candidate,
    most_promising,
    rated_sentences,
    term_set,
)
from kbkit.evidence.findings import (
    EVIDENCE_SENTENCES,
    RELEVANCE_BAR,
    Findings,
    Sentence,
    shortlist,
)
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.pipelines import selection_of
from kbkit.evidence.queries import Query as Query
from kbkit.evidence.queries import queries as queries
from kbkit.evidence.retrieving import Searchable, members_of, rarities, retrieve
from kbkit.models.checkpoint import locate
from kbkit.models.remote import RemoteRunner, runner_for
from kbkit.models.runner import RunOptions
from kbkit.progress import stage
from kbkit.records import Claim, Evidence

SCORER_TOKENS = 256

_CLAIMS_A_STEP = 32


def steps[Item](items: Sequence[Item], workers: int = 1) -> list[Sequence[Item]]:
    """Enough claims at a time to fill the models' batches, and few enough to keep output coming."""
    size = _CLAIMS_A_STEP * workers
    return [items[at : at + size] for at in range(0, len(items), size)]


class EvidenceFinder:
    def __init__(self, options: CheckOptions) -> None:
        self._options = options
        self._selection = selection_of(options)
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
        by_kb = [self.candidates(asked, kb) for kb in kbs]
        cases = [
            (query.claim, of_kb[place]) for place, query in enumerate(asked) for of_kb in by_kb
        ]
        outputs = self._runner.run(
            [(claim.text, candidate.passage) for claim, chosen in cases for candidate in chosen]
        )
        logits = outputs.logits.astype(np.float64)
        margins = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
        confidences = (0.5 + 0.5 * np.tanh(margins / 2)).tolist()
        scored = zip(confidences, outputs.cut[:, 0].tolist(), strict=True)
        findings = (
            self._rank(claim, chosen, list(islice(scored, len(chosen)))) for claim, chosen in cases
        )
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
        """For each claim, the sentences to score: of every member's own top documents."""
        selection, where = self._selection, self._options.where
        chosen: list[list[Candidate]] = [[] for _ in asked]
        for member in members_of(kb):
            searches = retrieve(member, asked, selection.documents, where)
            for found, query, hits in zip(chosen, asked, searches, strict=True):
                if selection.whole_documents:
                    found += (Candidate(hit, [(0, len(hit.text))], 0) for hit in hits)
                else:
                    found += rated_sentences(hits, _term_weights(query.claim.text, member))
        budget = selection.sentences
        return [most_promising(found, budget) if budget else found for found in chosen]

    def _rank(
        self, claim: Claim, candidates: Sequence[Candidate], scored: Sequence[tuple[float, bool]]
    ) -> Findings:
        order = sorted(range(len(candidates)), key=lambda place: -scored[place][0])
        ranked: list[Sentence] = []
        for place in order:
            if len(ranked := shortlist(ranked)) == EVIDENCE_SENTENCES:
                break
            ranked.append(self._sentence(claim, candidates[place], scored[place][0]))
        return Findings(
            shortlist(ranked),
            max((candidate.hit.score for candidate in candidates), default=0.0),
            any(cut for _, cut in scored),
        )

    def _sentence(self, claim: Claim, candidate: Candidate, score: float) -> Sentence:
        hit, (start, end) = candidate.hit, candidate.spans[candidate.index]
        evidence = Evidence(
            hit.kb,
            hit.id,
            hit.title,
            candidate.text,
            start,
            end,
            hit.meta,
            score,
            before=candidate.neighbour(-1),
            after=candidate.neighbour(1),
        )
        if not self._selection.in_context or score < RELEVANCE_BAR:
            return Sentence(evidence, candidate.title, reported=False)
        heading = "" if attribution.is_hearsay_title(candidate.title) else candidate.title
        reported = attribution.only_reports(claim.text, hit.text, start, end)
        return Sentence(evidence, heading, reported, attribution.relays_speech(hit.text))


def _term_weights(claim: str, kb: Searchable) -> dict[str, float]:
    terms = sorted(term_set(claim))
    weights = rarities(kb, terms)
    total = sum(weights) or 1.0
    return {term: rarity / total for term, rarity in zip(terms, weights, strict=True)}
