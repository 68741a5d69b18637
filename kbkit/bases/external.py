"""Knowledge bases that kbkit searches but does not store: Lucene indexes, and the web."""

from pathlib import Path
from typing import get_args

from kbkit.errors import OptionError
from kbkit.retrieval.outside import Outside
from kbkit.store.manifest import PREBUILT, Manifest, Service, is_lucene, is_prebuilt
from kbkit.store.writer import Intent, commit, writing


def open_lucene(path: Path, *, fetch: bool) -> Outside | None:
    """The Lucene index that a path names, if it names one. `fetch` allows a download."""
    if is_prebuilt(path):
        from kbkit.retrieval.lucene.prebuilt import prebuilt_folder

        path = prebuilt_folder(str(path).removeprefix(PREBUILT), fetch=fetch)
    elif not is_lucene(path):
        return None
    from kbkit.retrieval.lucene.index import LuceneIndex

    return LuceneIndex(path)


def open_web(manifest: Manifest) -> Outside | None:
    if manifest.service is None:
        return None
    from kbkit.retrieval.web.searching import WebSearch

    return WebSearch(manifest.service)


def create_web(folder: Path, service: Service, intent: Intent) -> None:
    if service not in get_args(Service):
        raise OptionError(f"service must be {' or '.join(get_args(Service))}, not {service!r}")
    with writing(folder, intent):
        commit(folder, Manifest(kind="web", service=service))
