"""The lists of malformed records, which name files and so must not outlast them."""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePath, PurePosixPath

import msgspec
from msgspec.structs import replace

from kbkit.sources.pieces import Rejected
from kbkit.store.manifest import Manifest, Part, Tally
from kbkit.store.parts import part_path, write_part
from kbkit.store.provenance import Provenance


def relabelled(record: Rejected, name: str, label: str) -> Rejected:
    """With a file's label in place of its path on this machine."""
    if not name or name == label:
        return record
    source = label + record.source.removeprefix(name)
    return Rejected(source, record.line, record.cause.replace(name, label))


def write_rejections(folder: Path, records: list[Rejected]) -> Part | None:
    lines = msgspec.json.Encoder().encode_lines(records)
    return write_part(folder, "rejected.jsonl", lines) if records else None


def _rewritten(
    folder: Path, manifest: Manifest, change: Callable[[Rejected], Rejected | None]
) -> Manifest:
    parts, dropped = [], 0
    for part in manifest.rejected:
        before = msgspec.json.Decoder(Rejected).decode_lines(part_path(folder, part).read_bytes())
        after = list(filter(None, map(change, before)))
        parts.append(part if after == before else write_rejections(folder, after))
        dropped += len(before) - len(after)
    tally = manifest.tally + Tally(read=-dropped, rejected=-dropped)
    return replace(manifest, rejected=list(filter(None, parts)), tally=tally)


def without_files(
    folder: Path, manifest: Manifest, provenance: Provenance, numbers: Iterable[int]
) -> Manifest:
    """The manifest without these files' malformed records, which then count as never read."""
    labels = set()
    for number in numbers:
        if provenance.files[number].has_rejected:
            provenance.files[number].has_rejected = False
            labels.add(PurePosixPath(provenance.label(number)))

    def change(record: Rejected) -> Rejected | None:
        path = PurePosixPath(record.source)  # It may be a member of an archive.
        return record if labels.isdisjoint([path, *path.parents]) else None

    return _rewritten(folder, manifest, change) if labels else manifest


def without_paths(folder: Path, manifest: Manifest, provenance: Provenance) -> Manifest:
    """Format 1 named each file as it was typed, perhaps with an absolute path."""
    paths = {PurePosixPath(file.path).parts: n for n, file in enumerate(provenance.files)}

    def change(record: Rejected) -> Rejected:
        parts = PurePath(record.source).parts
        endings = (parts[start:] for start in range(len(parts)))
        number = next((paths[ending] for ending in endings if ending in paths), None)
        if number is None:
            return relabelled(record, record.source, PurePath(record.source).name)
        provenance.files[number].has_rejected = True
        return relabelled(record, record.source, provenance.label(number))

    return _rewritten(folder, manifest, change)
