"""FAISS in one process with torch. On macOS each of their wheels brings its own OpenMP runtime."""

import os
import sys
from importlib import import_module
from typing import Any

_HAS_TWO_RUNTIMES = sys.platform == "darwin"


def load_faiss() -> Any:
    """The module, ready for the calling thread."""
    if not _HAS_TWO_RUNTIMES:
        return import_module("faiss")
    # The second runtime to load aborts without this, and crashes if it starts threads. So torch,
    # which needs them more, goes first.
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    import_module("torch")
    faiss = import_module("faiss")
    faiss.omp_set_num_threads(1)
    return faiss
