import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from kbkit.sources.pieces import ReadOptions
from kbkit.sources.reading import read

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["KBKIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def records(save):
    """What a file with this name and content reads as."""
    return lambda name, content, **options: list(read(save(name, content), ReadOptions(**options)))
