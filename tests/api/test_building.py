"""What a job that keeps a knowledge base up to date relies on."""

import subprocess
import sys

import pytest

import kbkit
from tests.corpora import articles


@pytest.fixture
def kb(tmp_path):
    return kbkit.build(tmp_path / "kb", articles(3))


def test_a_night_without_changes_changes_nothing(kb):
    assert kbkit.add(kb, iter([]), replace=True).version == kb.version
    assert kbkit.remove(kb, [], missing_ok=True).version == kb.version


def test_a_nights_changes_can_be_applied_twice(kb):
    def night():
        kbkit.add(kb, [{"id": "d0", "text": "Changed."}], replace=True)
        return kbkit.remove(kb, ["d1"], missing_ok=True)

    first = night()
    assert (night().version, [each.id for each in first]) == (first.version, ["d2", "d0"])


def test_the_callers_own_error_passes_through_and_commits_nothing(kb):
    def pages():
        yield {"text": "One page."}
        raise ConnectionError("the database is gone")

    with pytest.raises(ConnectionError):
        kbkit.add(kb, pages())
    assert kbkit.open(kb.path).version == kb.version


def test_a_second_writer_can_be_told_from_other_failures(kb):
    def pages():
        with pytest.raises(kbkit.BusyError):
            kbkit.remove(kb, "d0")
        yield {"text": "One page."}

    assert len(kbkit.add(kb, pages())) == 4


def test_every_public_name_loads_after_a_bare_import():
    script = "import kbkit; kbkit.progress.listening; [getattr(kbkit, n) for n in kbkit.__all__]"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
