"""What every change begins and ends with: the lock and a draft, then vectors and the commit."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbkit.bases.comparisons import outdated_comparisons, renew_comparisons
from kbkit.bases.deduplication import deduplicate
from kbkit.bases.draft import Draft
from kbkit.bases.upgrading import upgrade
from kbkit.errors import OptionError, StoreError
from kbkit.execution.pool import Executor, executor_for
from kbkit.store.manifest import Manifest, Settings, read_manifest
from kbkit.store.snapshot import open_committed
from kbkit.store.writer import Intent, sweep, writing


@dataclass(frozen=True, slots=True)
class Target:
    """The folder to write, and the means to do it with."""

    folder: Path
    workers: int | None = None
    force: bool = False
    ray: str | None = None

    def executor(self) -> Executor:
        return executor_for(self.workers, self.ray)

    @property
    def intent(self) -> Intent:
        return "replace" if self.force else "create"


@contextmanager
def drafting(target: Target, new: Settings | None = None) -> Iterator[tuple[Draft, Executor]]:
    """A draft of the folder's knowledge base, or with `new` of an empty one to take its place."""
    pool = target.executor()
    folder = target.folder
    with writing(folder, target.intent if new else "change"):
        with closing(pool):
            draft = Draft(folder, Manifest(settings=new)) if new else open_draft(folder)
            upgrade(draft, pool)
            yield draft, pool
        draft.close()
        sweep(folder, read_manifest(folder))  # Windows deletes no file while the draft maps it.


def open_draft(folder: Path) -> Draft:
    draft = open_committed(folder, lambda manifest: Draft(folder, manifest))
    if draft.manifest.kind == "union":
        raise StoreError(
            f"{folder} is a union, which only points at its members. Change a member, or make "
            "one knowledge base of them with `kbkit union --merge`"
        )
    if draft.manifest.kind == "web":
        raise StoreError(f"{folder} is a web search, which holds no documents to change")
    return draft


def check_shards(shards: int | None) -> None:
    if shards is not None and not 1 <= shards <= 10_000:
        raise OptionError(f"shards must be from 1 to 10,000, not {shards}")


def finish_unchanged(
    draft: Draft, first_new: int, executor: Executor, *, keep_provenance: bool
) -> None:
    """End a command that read the rows from `first_new` on, and found nothing new in them."""
    committed = open_draft(draft.folder)
    if keep_provenance or outdated_comparisons(committed):
        upgrade(committed, executor)
        if keep_provenance:
            committed.provenance = draft.provenance
            unkept = np.arange(first_new, len(draft.corpus))
            committed.provenance.spans = draft.provenance.spans.without(unkept)
        finish(committed, executor)


def finish(draft: Draft, executor: Executor) -> None:
    if renew_comparisons(draft, executor):
        deduplicate(draft, executor)
    if draft.manifest.embedding:
        from kbkit.bases.encoding import supply_vectors

        supply_vectors(draft, executor)
    draft.commit()
