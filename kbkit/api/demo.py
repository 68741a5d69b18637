"""`demo`: the whole job on three small bundled corpora and a graph."""

from dataclasses import dataclass
from pathlib import Path

from kbkit.api.building import build
from kbkit.api.checking import profile, verify
from kbkit.api.opening import StrPath, open
from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import StoreError
from kbkit.evidence.options import CheckOptions
from kbkit.folders import bundled_folder
from kbkit.records import Verdict
from kbkit.store.manifest import is_base
from kbkit.suitability.profile import Profile

_CORPORA = ("encyclopaedia", "abstracts", "news")
_DECKER_CLAIM = "Whales can breathe underwater."


@dataclass(frozen=True, slots=True)
class Demo:
    profile: Profile
    verdicts: list[Verdict]
    profile_report: Path
    verdict_report: Path
    decker_verdict: Verdict
    decker_report: Path


def demo(folder: StrPath = "kbkit-demo") -> Demo:
    """Build three knowledge bases under `folder`, rank them for a claim set, and verify a few."""
    sources, folder = bundled_folder("indexes") / "demo", Path(folder)
    if folder.is_file():
        raise StoreError(f"{folder} is a file. Give the demo a folder to write in")
    kbs = [_built(folder / name, sources / f"{name}.jsonl") for name in _CORPORA]
    graph = _built(folder / "concepts", sources / "concepts.csv")
    fit_page, verdict_page = folder / "profile.html", folder / "verdicts.html"
    ranked = profile(sources / "claims.csv", kbs, report=fit_page)
    options = CheckOptions(select="all")
    verdicts = verify(sources / "to-verify.txt", kbs, report=verdict_page, options=options)
    decker, graph_page = CheckOptions(verifier="decker", graph=graph.path), folder / "decker.html"
    (explained,) = verify([_DECKER_CLAIM], kbs[0], report=graph_page, options=decker)
    return Demo(ranked, verdicts, fit_page, verdict_page, explained, graph_page)


def _built(folder: Path, source: Path) -> KnowledgeBase:
    # An earlier demo's knowledge base is replaced. A user's own of the same name never is.
    edges = {line.replace(",", " ") for line in source.read_text("utf-8").splitlines()}
    ids = (document.id for document in open(folder)) if is_base(folder) else ()
    if not all(name.startswith("demo/") or name in edges for name in ids):
        raise StoreError(f"{folder} is not the demo's knowledge base. Give the demo another folder")
    return build(folder, source, workers=1, force=True)
