"""A shard's vectors: a FAISS index beside it, of a type that suits its size.

The index is stored as one array, so an open shard maps it without importing faiss. Vectors are
rounded to 16 bits under every type, and so come back out unchanged when shards are rearranged.
"""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbkit.execution.openmp import load_faiss
from kbkit.store.arrays import map_arrays, write_arrays
from kbkit.store.manifest import Part
from kbkit.store.parts import damaged, part_path

CLUSTERED_ROWS = 16_384
"""From this many rows on, vectors are clustered, and a search visits only the nearest clusters."""
_PROBED_SHARE = 0.3

type Halves = NDArray[np.float16]


def write_vectors(folder: Path, halves: Halves) -> Part:
    faiss = load_faiss()
    vectors, (rows, width) = halves.astype(np.float32), halves.shape
    if rows < CLUSTERED_ROWS:
        index = faiss.IndexFlatIP(width)
    else:
        layout = f"IVF{int(2 * math.sqrt(rows))},SQfp16"
        index = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
        index.by_residual = False
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 64
        index.train(vectors)
    index.add(vectors)
    return write_arrays(folder, "vectors", {"faiss": faiss.serialize_index(index)})


class VectorIndex:
    def __init__(self, folder: Path, part: Part) -> None:
        self._path = part_path(folder, part)
        self._stored = map_arrays(folder, part)["faiss"]

    @cached_property
    def _index(self) -> Any:
        faiss = load_faiss()
        try:
            reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(self._stored), len(self._stored))
            return faiss.read_index(reader)
        except (RuntimeError, MemoryError) as error:
            raise damaged(str(self._path), "FAISS cannot read it") from error

    def vectors(self) -> Halves:
        load_faiss()
        halves: Halves = self._index.reconstruct_n(0, self._index.ntotal).astype(np.float16)
        return halves

    def search(
        self, queries: NDArray[np.float32], k: int, allowed: NDArray[np.bool_]
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Scores and rows, best first. Where there are too few, the row is -1."""
        faiss = load_faiss()
        index, count = self._index, int(np.count_nonzero(allowed))
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(bitmap) if count < len(allowed) else None
        options = faiss.SearchParameters(sel=selector)
        if isinstance(index, faiss.IndexIVF):
            # Under a filter, or for a large k, more clusters are needed to meet as many vectors.
            share = max(_PROBED_SHARE * len(allowed), 20 * k) / max(1, count)
            probes = min(index.nlist, math.ceil(share * index.nlist))
            options = faiss.SearchParametersIVF(sel=selector, nprobe=probes)
        scores, rows = index.search(queries, min(k, len(allowed)), params=options)
        return scores, rows
