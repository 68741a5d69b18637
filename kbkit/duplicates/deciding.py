"""Within each group, which documents are hidden, and behind which."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kbkit.duplicates.banding import roots
from kbkit.duplicates.containment import contained
from kbkit.duplicates.groups import Groups
from kbkit.duplicates.links import Comparison, clusters
from kbkit.execution.pool import Executor
from kbkit.progress import stage
from kbkit.records import Document
from kbkit.store.arrays import Array
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ledger import NOBODY, Matches
from kbkit.store.manifest import Settings
from kbkit.store.shard import Shard

_BATCH_BYTES = 8 << 20
_GROUP_BYTES = 48 << 20
"""A larger group is read in stretches of this size, and then the stretches' survivors together."""


@dataclass(frozen=True, slots=True)
class Rule:
    settings: Settings
    outside: int | None = None
    """If set, only the positions below this may stand in for others."""


@dataclass(frozen=True, slots=True)
class _Batch:
    rows: list[tuple[Shard, Positions]]
    rule: Rule
    positions: Positions
    labels: Positions
    days: Array


def decide(corpus: Corpus, groups: Groups, rule: Rule, executor: Executor) -> Matches:
    positions = groups.positions
    matches = Matches.unmatched(positions, groups.groups)
    copies = groups.originals != positions
    matches.survivors[copies] = matches.matched[copies] = groups.originals[copies]
    matches.similarities[copies] = 1

    # A text's span of days takes in those of all its copies.
    days, originals = corpus.days(positions), positions.searchsorted(groups.originals)
    np.minimum.at(days[:, 0], originals[copies], days[copies, 0])
    np.maximum.at(days[:, 1], originals[copies], days[copies, 1])

    undecided = np.flatnonzero(~copies & rule.settings.finds_near_duplicates)
    while len(undecided):
        batches, cut = _batches(
            corpus, positions[undecided], groups.groups[undecided], days[undecided], rule
        )
        with stage("Comparing duplicates", sum(len(batch.positions) for batch in batches)) as step:
            for decided in executor.run(_decide_batch, batches):
                rows = positions.searchsorted(decided.positions)
                matches.survivors[rows], matches.matched[rows] = decided.survivors, decided.matched
                matches.similarities[rows] = decided.similarities
                step(len(rows))
        survived = undecided[cut & (matches.survivors[undecided] == NOBODY)]
        undecided = _halved(undecided, survived, groups.groups)

    hidden = matches.survivors != NOBODY
    stand_ins = np.where(hidden, positions.searchsorted(matches.survivors), np.arange(len(hidden)))
    matches.survivors[hidden] = positions[roots(stand_ins)[hidden]]
    return matches


def _halved(before: Positions, after: Positions, groups: Positions) -> Positions:
    """Those of `after` whose group has shrunk by half, which makes another round worth its time."""

    def sizes(members: Positions) -> Positions:
        ascending = np.sort(groups[members])
        return ascending.searchsorted(groups[after], "right") - ascending.searchsorted(
            groups[after]
        )

    return after[2 * sizes(after) <= sizes(before)]


def _batches(
    corpus: Corpus, positions: Positions, groups: Positions, days: Array, rule: Rule
) -> tuple[list[_Batch], np.ndarray]:
    """Batches of whole stretches, and for each position whether its group has several."""
    order = groups.argsort(kind="stable")
    sizes = corpus.column("sizes", positions)[order].astype(np.int64)
    groups = groups[order]
    offsets = sizes.cumsum() - sizes
    stretches = (offsets - offsets[groups.searchsorted(groups)]) // _GROUP_BYTES
    cut = np.empty(len(order), bool)
    cut[order] = stretches[groups.searchsorted(groups, "right") - 1] > 0
    labels = np.append(0, np.cumsum((np.diff(groups) != 0) | (np.diff(stretches) != 0)))
    shared = np.bincount(labels)[labels] > 1
    order, labels, sizes = order[shared], labels[shared], sizes[shared]
    total = max(1, int(sizes.sum()))
    even = total / math.ceil(total / _BATCH_BYTES)  # So that no core waits for a larger batch.
    numbers = (sizes.cumsum() - sizes)[labels.searchsorted(labels)] // even

    def batches() -> Iterator[_Batch]:
        for chosen in np.split(np.arange(len(order)), np.flatnonzero(np.diff(numbers)) + 1):
            ascending = chosen[order[chosen].argsort()]
            members = positions[order[ascending]]
            rows = list(corpus.locate(members))
            yield _Batch(rows, rule, members, labels[ascending], days[order[ascending]])

    return list(batches()) if len(order) else [], cut


def _decide_batch(batch: _Batch) -> Matches:
    positions, settings = batch.positions, batch.rule.settings
    documents: list[Document] = []
    sketches = []
    while batch.rows:  # A worker lets go of each shard once read, and so of the pages it mapped.
        shard, rows = batch.rows.pop(0)
        documents += shard.blocks.documents(rows.tolist())
        sketches.append(shard.arrays["sketches"][rows])
    texts = [document.text for document in documents]
    comparison = Comparison(texts, np.concatenate(sketches), batch.labels)
    forest = comparison.forest(np.arange(len(texts)), settings.threshold)
    survivors = np.where(forest.parents != NOBODY, forest.roots, NOBODY)

    if settings.dedup == "safe":
        survivors[:] = NOBODY
        for members in clusters(forest):
            outside = batch.rule.outside
            fixed = None if outside is None else bisect_left(positions[members], outside)
            cluster = [documents[index] for index in members]
            for hidden, survivor in contained(cluster, batch.days[members].tolist(), fixed):
                survivors[members[hidden]] = members[survivor]
        # What is still visible and linked disagrees in something, and is listed as such.
        broken = np.isin(forest.roots, forest.roots[survivors != NOBODY])
        rest = comparison.forest(np.flatnonzero(broken & (survivors == NOBODY)), settings.threshold)
        forest.parents[broken] = rest.parents[broken]
        forest.similarities[broken] = rest.similarities[broken]
        for hidden in np.flatnonzero(survivors != NOBODY).tolist():
            forest.parents[hidden] = survivor = int(survivors[hidden])
            forest.similarities[hidden] = comparison.similarity(hidden, survivor)

    named = np.append(positions, NOBODY)  # So that the index NOBODY gives the position NOBODY.
    return Matches(
        positions, batch.labels, named[survivors], named[forest.parents], forest.similarities
    )
