"""What a report records of how it was made."""

from collections.abc import Sequence
from datetime import UTC, datetime

from kbkit.evidence.finder import EvidenceFinder
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.retrieving import Searchable
from kbkit.release import __version__
from kbkit.retrieval.protocol import accepted
from kbkit.retrieval.users import name_of
from kbkit.verification.cases import Decider
from kbkit.verification.deciders import graph_base


def provenance(
    kbs: Sequence[Searchable],
    options: CheckOptions,
    finder: EvidenceFinder,
    decider: Decider | None = None,
) -> dict[str, str]:
    methods = dict.fromkeys(getattr(kb, "method", None) or "own" for kb in kbs)
    settings = [
        f"{options.pipeline} pipeline",
        f"{' and '.join(map(str, methods))} retrieval",
        f"seed {options.seed}",
    ]
    models = {"Scorer": f"{finder.checkpoint.name} at {finder.checkpoint.revision}"}
    if decider:
        models["Verifier"] = decider.description
        if options.binary:
            settings.append("binary")
        if options.verifier == "decker":
            settings.append(f"Decker with the weights {options.decker_model or 'that are bundled'}")
            kbs = kbs if (graph := graph_base(options)) is None else [*kbs, graph]
    for field, values in (options.where or {}).items():
        settings.append(f"where {field}={'|'.join(map(str, accepted(values)))}")
    if options.before:
        settings.append(f"before {options.before}")
    versions = {name_of(kb): str(getattr(kb, "version", "no version")) for kb in kbs}
    return {
        "kbkit": f"{__version__}, run on {datetime.now(UTC):%Y-%m-%d}",
        "Settings": ", ".join(settings),
        **models,
        **{f"Knowledge base {name}": version for name, version in versions.items()},
    }
