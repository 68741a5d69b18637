"""The folder that a training run writes to, in which a stopped run leaves what it needs."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from xxhash import xxh3_128_hexdigest

from kbkit.errors import ModelError, OptionError
from kbkit.files.outputs import check_folder

_UNFINISHED = ".unfinished"


def check_destination(folder: Path) -> None:
    if not (folder / _UNFINISHED).is_dir():
        check_folder(folder)


@contextmanager
def resumable(folder: Path, inputs: object) -> Iterator[Path]:
    """The file for the trainer's state, which only a run on the same `inputs` may take up."""
    check_destination(folder)
    (unfinished := folder / _UNFINISHED).mkdir(parents=True, exist_ok=True)
    state = unfinished / f"{xxh3_128_hexdigest(msgspec.msgpack.encode(inputs))}.safetensors"
    try:
        with FileLock(unfinished / "lock", timeout=0):
            if set(unfinished.glob("[!.]*.safetensors")) - {state}:
                raise OptionError(
                    f"{folder} holds an unfinished run with other claims, evidence or options. "
                    "Repeat that command to resume it, or name a new folder"
                )
            yield state
    except Timeout as error:
        raise OptionError(f"another run is training into {folder}") from error
    except SafetensorError as error:
        raise ModelError(f"the weights in {folder} cannot be read or written: {error}") from error
    shutil.rmtree(unfinished)
