"""What `profile`, `verify` and `evaluate` all do with their arguments."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from kbkit.api.opening import Base, StrPath, open
from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.models.checkpoint import Checkpoint
from kbkit.release import __version__
from kbkit.reports.files import check_destination
from kbkit.retrieval.protocol import Retriever

Bases = Base | Iterable[Base]


def open_all(kbs: Bases, options: CheckOptions) -> list[KnowledgeBase]:
    given = [kbs] if isinstance(kbs, str | os.PathLike | KnowledgeBase) else kbs
    named: dict[str, KnowledgeBase] = {}
    for kb in map(open, given):
        if (other := named.setdefault(kb.name, kb)).path.resolve() != kb.path.resolve():
            raise OptionError(
                f"{other.path} and {kb.path} have one name, so results could not tell them apart. "
                "Rename one folder"
            )
    if not named:
        raise OptionError("name at least one knowledge base")
    return [kb.using(options.retriever) for kb in named.values()]


def report_path(report: StrPath | None, claim_sources: Sequence[object]) -> Path | None:
    if report is None:
        return None
    check_destination(path := Path(report))
    files = [Path(source) for source in claim_sources if isinstance(source, str | os.PathLike)]
    if any(file.resolve() == path.resolve() for file in files):
        raise OptionError(f"the report {path} would overwrite the claims. Give it another name")
    return path


def provenance(
    kbs: Sequence[Retriever], options: CheckOptions, **models: Checkpoint
) -> dict[str, str]:
    settings = [
        f"{options.pipeline} pipeline",
        f"{options.retriever} retrieval",
        f"seed {options.seed}",
    ]
    if "verifier" in models:
        if options.binary:
            settings.append("binary")
        if options.verifier == "decker":
            settings.append(f"Decker with the weights {options.decker_model or 'that are bundled'}")
            kbs = [*kbs, *([open(options.graph)] if options.graph else [])]
    for field, values in (options.where or {}).items():
        allowed = values if isinstance(values, list | tuple | set | frozenset) else [values]
        settings.append(f"where {field}={'|'.join(map(str, allowed))}")
    if options.before:
        settings.append(f"before {options.before}")
    return {
        "kbkit": f"{__version__}, run on {datetime.now(UTC):%Y-%m-%d}",
        "Settings": ", ".join(settings),
        **{job.capitalize(): f"{model.name} at {model.revision}" for job, model in models.items()},
        **{f"Knowledge base {kb.name}": kb.version for kb in kbs},
    }
