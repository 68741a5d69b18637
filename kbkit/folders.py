"""Where kbkit keeps its cache, and where its bundled files are."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder for everything that can be made or fetched again. `KBKIT_CACHE` moves it."""
    return Path(os.environ.get("KBKIT_CACHE") or user_cache_path("kbkit")).expanduser()


def bundled_folder(name: str) -> Path:
    """`indexes` or `schemas`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
