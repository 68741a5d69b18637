"""The provenance of a knowledge base of format 1, worked out from its list of file names.

A file that is one document is known by its id, which is the end of its name. If one other file is
left, all other rows are its own. With more, they stay unattributed until the files are read again.
"""

import os
from collections import defaultdict
from pathlib import Path, PurePath

import numpy as np

from kbkit.files.listing import STDIN
from kbkit.files.locations import Location
from kbkit.files.unpacking import ARCHIVE
from kbkit.sources.pieces import OBJECTS
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ids import lookup_keys, whole_id
from kbkit.store.manifest import MOST_SOURCES, Manifest
from kbkit.store.provenance import STREAM, File, Provenance, Root
from kbkit.store.shard_writer import Action
from kbkit.store.spans import paired

UNLISTED = "files that format 1 did not list"


def derived_provenance(folder: Path, manifest: Manifest, corpus: Corpus) -> Provenance:
    names = list(dict.fromkeys(map(_outermost, manifest.sources)))
    documents = _documents(names, corpus, bool(manifest.settings.chunk))
    provenance, roots, pairs = Provenance(), dict[PurePath, int](), [paired([], [])]
    sources = {name.parents[depth - 1] for name, (depth, _) in documents.items()}
    for number, name in enumerate(names):
        if str(name) in (STDIN, OBJECTS):
            provenance.files.append(File(STREAM, str(name), unattributed=True))
            continue
        if name in documents:
            depth, positions = documents[name]
            root = name.parents[depth - 1]
            pairs.append(paired(number, positions))
        else:
            root = next((above for above in name.parents if above in sources), name.parent)
        if root not in roots:
            roots[root] = len(roots)
            # A named file's folder, such as a home folder, is not for others to see.
            shown = "" if root.is_absolute() or root.name == ".." else root.name
            location = Location.of(_whereabouts(root, name, folder), folder)
            provenance.roots.append(Root(location, shown, guessed=True))
        path = name.relative_to(root).as_posix()
        provenance.files.append(File(roots[root], path, unattributed=name not in documents))
    if len(manifest.sources) >= MOST_SOURCES:
        provenance.files.append(File(STREAM, UNLISTED, unattributed=True))
    provenance.spans = provenance.spans.joined(np.concatenate(pairs))

    others = [number for number, file in enumerate(provenance.files) if file.unattributed]
    rest = provenance.spans.unattributed(np.arange(len(corpus)))
    if manifest.kind == "graph":
        return provenance
    if len(others) == 1 and provenance.files[others[0]].path != UNLISTED:
        provenance.spans, rest = provenance.spans.joined(paired(others[0], rest)), rest[:0]
    for number in () if len(rest) else others:
        provenance.files[number].unattributed = False
    return provenance


def _outermost(name: str) -> PurePath:
    """The file itself, or the archive that it was a member of."""
    return PurePath(name[: found.end()] if (found := ARCHIVE.search(name)) else name)


def _whereabouts(root: PurePath, name: PurePath, kb: Path) -> Path:
    """A relative name was typed in some folder: probably this one, or the knowledge base's."""
    starts = (kb.resolve().parent, Path.cwd())
    for wanted in (name, root) if root.name else (name,):
        for start in starts:
            if os.path.exists(start / wanted):  # noqa: PTH110  Path's may raise.
                return start / root
    return kb / "nowhere" / root


def _documents(
    names: list[PurePath], corpus: Corpus, chunked: bool
) -> dict[PurePath, tuple[int, Positions]]:
    """For each file that is one document, how many names its id has, and its rows."""
    endings = {
        name: ["/".join(name.parts[start:]) for start in range(len(name.parts))] for name in names
    }
    keys = lookup_keys(id for each in endings.values() for id in each)
    positions = corpus.with_ids(np.sort(keys))
    if not len(positions):
        return {}
    stored: dict[str, list[list[int]]] = defaultdict(list)
    actions = corpus.column("actions", positions).tolist()
    passages = corpus.column("passages", positions).astype(bool) | chunked
    for position, action, document, is_passage in zip(
        positions.tolist(), actions, corpus.documents(positions), passages, strict=True
    ):
        records = stored[whole_id(document.id) if is_passage else document.id]
        if action != Action.CONTINUE or not records:
            records.append([])
        records[-1].append(position)
    namesakes: dict[str, list[PurePath]] = defaultdict(list)
    for name, ids in endings.items():
        if id := next(filter(stored.__contains__, ids), None):
            namesakes[id].append(name)
    found = {}
    for id, files in namesakes.items():
        records = stored[id]
        if len(files) == 1:
            records = [[position for record in records for position in record]]
        if len(files) == len(records):
            for name, record in zip(files, records, strict=True):
                found[name] = id.count("/") + 1, np.array(record, np.int64)
    return found
