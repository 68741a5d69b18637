"""`demo`: the whole job on three small bundled corpora."""

from dataclasses import dataclass
from pathlib import Path

from kbkit.api.building import build
from kbkit.api.opening import StrPath, open
from kbkit.api.profiling import profile
from kbkit.api.verifying import verify
from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import StoreError
from kbkit.folders import bundled_folder
from kbkit.records import Verdict
from kbkit.store.manifest import is_base
from kbkit.suitability.profile import Profile
from kbkit.verification.options import CheckOptions

_CORPORA = ("encyclopaedia", "abstracts", "news")


@dataclass(frozen=True, slots=True)
class Demo:
    profile: Profile
    verdicts: list[Verdict]
    profile_report: Path
    verdict_report: Path


def demo(folder: StrPath = "kbkit-demo") -> Demo:
    """Build three knowledge bases under `folder`, rank them for a claim set, and verify a few."""
    sources, folder = bundled_folder("indexes") / "demo", Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    kbs = [_built(folder / name, sources / f"{name}.jsonl") for name in _CORPORA]
    fit_page, verdict_page = folder / "profile.html", folder / "verdicts.html"
    ranked = profile(sources / "claims.csv", kbs, report=fit_page)
    options = CheckOptions(select="all")
    verdicts = verify(sources / "to-verify.txt", kbs, report=verdict_page, options=options)
    return Demo(ranked, verdicts, fit_page, verdict_page)


def _built(folder: Path, source: Path) -> KnowledgeBase:
    # An earlier demo's knowledge base is replaced. A user's own of the same name never is.
    if is_base(folder) and not all(document.id.startswith("demo/") for document in open(folder)):
        raise StoreError(f"{folder} is not the demo's knowledge base. Give the demo another folder")
    return build(folder, source, workers=1, force=True)
