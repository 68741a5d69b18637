"""From format 1 to the present one, as the first step of a change."""

from kbkit.bases import layout, rejections
from kbkit.bases.draft import Draft
from kbkit.execution.pool import Executor
from kbkit.store.format1 import derived_provenance
from kbkit.store.manifest import FORMAT_VERSION


def upgrade(draft: Draft, executor: Executor) -> None:
    folder, manifest = draft.folder, draft.manifest
    if manifest.format_version == FORMAT_VERSION:
        return
    if manifest.origins and not manifest.settings.chunk:  # A merge, perhaps of other chunk sizes.
        layout.recognise_passages(draft, executor)
        draft.provenance = derived_provenance(folder, draft.manifest, draft.corpus)
    draft.manifest = rejections.without_paths(folder, draft.manifest, draft.provenance)
    embedding = manifest.embedding and manifest.embedding.kept_in(folder)
    draft.amend(format_version=FORMAT_VERSION, embedding=embedding)
