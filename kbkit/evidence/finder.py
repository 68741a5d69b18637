"""Evidence selection: retrieve documents, split them into sentences, and score each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice, repeat

import numpy as np

from kbkit.errors import ModelError
from kbkit.evidence import attribution
from kbkit.evidence.candidates import (
    Candidate,
    most_promising,
    rated_sentences,
    sentences_of,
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
from kbkit.models.checkpoint import locate
from kbkit.models.remote import RemoteRunner, runner_for
from kbkit.models.runner import RunOptions
from kbkit.progress import stage
from kbkit.records import Claim, Evidence
from kbkit.retrieval.filters import cutoffs
from kbkit.retrieval.protocol import Retriever

SCORER_TOKENS = 256

_CLAIMS_A_STEP = 32
_PAPER_DOCUMENTS = 5
_DOCUMENTS = 10
_SENTENCE_BUDGET = 12


def steps[Item](items: Sequence[Item], workers: int = 1) -> list[Sequence[Item]]:
    """Enough claims at a time to fill the models' batches, and few enough to keep output coming."""
    size = _CLAIMS_A_STEP * workers
    return [items[at : at + size] for at in range(0, len(items), size)]


@dataclass(frozen=True, slots=True)
class Query:
    """A claim, and the day before which its evidence must be dated."""

    claim: Claim
    before: date | None = None


def queries(claims: Sequence[Claim], options: CheckOptions) -> list[Query]:
    before = cutoffs(options.before, claims)
    return list(
        map(Query, claims, before if isinstance(before, list) else repeat(before), strict=False)
    )


class EvidenceFinder:
    def __init__(self, options: CheckOptions) -> None:
        self._options = options
        self._as_paper = options.pipeline == "paper"
        self.checkpoint = locate(options.scorer)
        if len(self.checkpoint.labels) > 2:
            raise ModelError(
                f"{options.scorer} has {len(self.checkpoint.labels)} outputs; "
                "an evidence scorer has one, or two of which the second means relevant"
            )
        run = RunOptions(SCORER_TOKENS, device=options.device, float32=options.float32)
        self._runner = runner_for(self.checkpoint, run, options.ray)
        self.workers = self._runner.workers.size if isinstance(self._runner, RemoteRunner) else 1

    def find(self, asked: Sequence[Query], kbs: Sequence[Retriever]) -> list[list[Findings]]:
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

    def find_all(self, asked: Sequence[Query], kbs: Sequence[Retriever]) -> list[list[Findings]]:
        """`find`, a step at a time, with progress."""
        found: list[list[Findings]] = []
        with stage("Scoring evidence", len(asked)) as advance:
            for step in steps(asked, self.workers):
                found += self.find(step, kbs)
                advance(len(step))
        return found

    def candidates(self, asked: Sequence[Query], kb: Retriever) -> list[list[Candidate]]:
        """For each claim, the sentences to score: of every member's own top documents."""
        texts = [query.claim.text for query in asked]
        before = [query.before for query in asked] if self._options.before else None
        searches = []
        for member in kb.members:
            depth = _PAPER_DOCUMENTS if self._as_paper and member.kind != "web" else _DOCUMENTS
            searches.append(
                (member, member.search_many(texts, depth, where=self._options.where, before=before))
            )
        chosen = []
        for place, text in enumerate(texts):
            found: list[Candidate] = []
            for member, hits in searches:
                if self._as_paper and self._options.verifier == "decker":  # It reads passages.
                    found += (Candidate(hit, [(0, len(hit.text))], 0) for hit in hits[place])
                elif self._as_paper:
                    found += chain.from_iterable(map(sentences_of, hits[place]))
                else:
                    found += rated_sentences(hits[place], _term_weights(text, member))
            chosen.append(found if self._as_paper else most_promising(found, _SENTENCE_BUDGET))
        return chosen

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
        if self._as_paper or score < RELEVANCE_BAR:
            return Sentence(evidence, candidate.title, reported=False)
        heading = "" if attribution.is_hearsay_title(candidate.title) else candidate.title
        reported = attribution.only_reports(claim.text, hit.text, start, end)
        return Sentence(evidence, heading, reported, attribution.relays_speech(hit.text))


def _term_weights(claim: str, kb: Retriever) -> dict[str, float]:
    terms = sorted(term_set(claim))
    rarities = kb.idf(terms)
    total = sum(rarities) or 1.0
    return {term: rarity / total for term, rarity in zip(terms, rarities, strict=True)}
