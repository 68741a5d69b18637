"""The `Checker`, which owns the knowledge bases and models, and takes claims through the steps."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from kbkit.api.inputs import Bases, open_all, source_paths
from kbkit.api.labelled import ClaimSets, labelled_sets
from kbkit.api.opening import StrPath
from kbkit.api.provenance import provenance
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reading import Claims, read_claims
from kbkit.errors import InputError
from kbkit.evidence.finder import EvidenceFinder, steps
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.queries import Query, queries
from kbkit.evidence.retrieving import OwnSources, Searchable, check_own_sources
from kbkit.progress import stage
from kbkit.records import Verdict
from kbkit.reports.files import check_destination, write_report
from kbkit.reports.of_evaluation import evaluation_report
from kbkit.reports.of_profile import profile_report
from kbkit.reports.of_verdicts import verdict_report
from kbkit.sources.reading import Sources
from kbkit.suitability.evaluation import conclude, evaluate_task
from kbkit.suitability.profile import Profile, Survey, summarise, survey
from kbkit.suitability.results import Evaluation
from kbkit.suitability.selection import best_and_tied
from kbkit.verification.cases import Decider, case_of
from kbkit.verification.deciders import decider_for
from kbkit.verification.verdicts import unchecked


class Checker:
    """Checks claims against `kbs`, or against `sources`, or else against each claim's own sources.

    It keeps its knowledge bases open and its models loaded. Threads may share it.
    """

    def __init__(
        self,
        kbs: Bases | None = None,
        options: CheckOptions | None = None,
        *,
        sources: Sources | None = None,
    ) -> None:
        self.options = options or CheckOptions()
        sources, self._source_paths = source_paths(sources)
        self.kbs = open_all(kbs, self.options, sources)
        self.finder = EvidenceFinder(self.options)
        self._loaded: Decider | None = None
        self._loading = threading.Lock()

    def verify(
        self, claims: Claims, *, report: StrPath | None = None, reading: ClaimOptions | None = None
    ) -> list[Verdict]:
        """A verdict for each claim, in order."""
        return list(self.iter_verdicts(claims, report=report, reading=reading))

    def iter_verdicts(
        self, claims: Claims, *, report: StrPath | None = None, reading: ClaimOptions | None = None
    ) -> Iterator[Verdict]:
        """As `verify`, giving verdicts as they are reached. The report is written last."""
        claim_set = read_claims(claims, reading or ClaimOptions())
        asked = queries(claim_set.claims, self.options, claim_set.paths)
        path, verdicts = self._prepare(asked, report), []
        for verdict in self._check(asked):
            if path:
                verdicts.append(verdict)
            yield verdict
        if path:
            made_with = provenance(self.kbs, self.options, self.finder, self._decider)
            if len(self.kbs) > 1:
                made_with["Settings"] += f", select {self.options.select}"
            write_report(verdict_report(verdicts, claim_set, made_with), path)

    def profile(
        self,
        claims: Claims,
        *,
        exhaustive: bool = False,
        report: StrPath | None = None,
        reading: ClaimOptions | None = None,
    ) -> Profile:
        """Rank the knowledge bases for a claim set, as `kbkit.profile` does."""
        claim_set = read_claims(claims, reading or ClaimOptions())
        stated = [claim for claim in claim_set.claims if claim.text]
        if not stated:
            raise InputError(f"{claim_set.name} has only blank claims")
        asked = queries(stated, self.options, claim_set.paths)
        path = self._prepare(asked, report)
        scored = self._survey(asked, exhaustive=exhaustive or bool(path))
        result = summarise(scored)
        if path:
            made_with = provenance(self.kbs, self.options, self.finder)
            write_report(profile_report(result, made_with, scored), path)
        return result

    def evaluate(
        self,
        claim_sets: ClaimSets,
        *,
        sample: int | None = None,
        report: StrPath | None = None,
        reading: ClaimOptions | None = None,
    ) -> Evaluation:
        """Measure accuracy on labelled claims, as `kbkit.evaluate` does."""
        tasks = labelled_sets(claim_sets, sample, self.options, reading, unsupported=True)
        path = self._prepare([query for asked in tasks.values() for query in asked], report)
        decider = self._decider
        result = conclude(
            [
                evaluate_task(name, self._survey(asked, exhaustive=True), decider)
                for name, asked in tasks.items()
            ]
        )
        if path:
            made_with = provenance(self.kbs, self.options, self.finder, decider)
            made_with |= {f"Claims in {task.name}": f"{task.claims:,}" for task in result.tasks}
            write_report(evaluation_report(result, made_with), path)
        return result

    def _check(self, asked: Sequence[Query]) -> Iterator[Verdict]:
        decider, kbs = self._decider, self._selected(asked)
        with stage("Checking claims", len(asked)) as advance:
            for step in steps(asked, self.finder.workers):
                stated = [query for query in step if query.text]
                found = self.finder.find(stated, kbs)  # Retrieve, put in context, rank.
                rows = zip(stated, found, strict=True)
                cases = [case_of(query.claim, row, self.options.select) for query, row in rows]
                verdicts = iter(decider.decide(cases))  # Judge, decide.
                yield from (next(verdicts) if one.text else unchecked(one.claim) for one in step)
                advance(len(step))

    def _selected(self, asked: Sequence[Query]) -> Sequence[Searchable]:
        stated = [query for query in asked if query.text]
        if self.options.select == "best" and len(self.kbs) > 1 and stated:
            return best_and_tied(self._survey(stated, exhaustive=False))
        return self.kbs

    def _survey(self, asked: Sequence[Query], *, exhaustive: bool) -> Survey:
        return survey(asked, self.kbs, self.finder, exhaustive=exhaustive, seed=self.options.seed)

    def _prepare(self, asked: Sequence[Query], report: StrPath | None) -> Path | None:
        """Refuse what would fail later, before any model runs. Gives the report's path."""
        if isinstance(self.kbs[0], OwnSources):
            check_own_sources(asked)
        if report is None:
            return None
        claim_files = {file for query in asked for file in query.claim_files}
        check_destination(path := Path(report), [*claim_files, *self._source_paths])
        return path

    @property
    def _decider(self) -> Decider:
        """Made on first use, since a profile needs none."""
        with self._loading:
            self._loaded = self._loaded or decider_for(self.options)
            return self._loaded
