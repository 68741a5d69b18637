"""Writing a file or a folder so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An unused path of the same name, to make a file or folder at. On success it becomes `path`.

    A failure leaves `path` as it was. A folder replaces only an empty one, a link is followed, and
    a device or pipe is written as it is. The parent folder must exist.
    """
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    target = Path(os.path.realpath(path))
    with TemporaryDirectory(prefix=".kbkit-", dir=target.parent) as scratch:
        yield (made := Path(scratch, path.name or target.name))
        made.replace(target)


def is_vacant(folder: Path) -> bool:
    """Whether a folder can be made here with nothing lost."""
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
