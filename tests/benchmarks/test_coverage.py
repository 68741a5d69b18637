"""`python -m benchmarks` leaves nothing out."""

import inspect

import kbkit
from benchmarks.__main__ import PARTS
from benchmarks.calls import WITH_MODELS, WITHOUT_MODELS
from tests import generated

CALLS = [*WITHOUT_MODELS, *WITH_MODELS]


def test_every_public_function_is_timed():
    public = {name for name in kbkit.__all__ if inspect.isfunction(getattr(kbkit, name))}
    assert public - {name for call in CALLS for name in call.function.__code__.co_names} == set()


def test_every_command_is_timed_with_options_that_it_has(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ids.txt").write_text("an id")
    timed = {generated.parse(call.words).command for call in CALLS if call.command}
    assert [each.command_path for each in generated.commands() if each.command not in timed] == []


def test_every_benchmark_is_a_part():
    scripts = {
        path.stem
        for path in (generated.ROOT / "benchmarks").glob("[!_]*.py")
        if '__name__ == "__main__"' in path.read_text("utf-8")
    }
    makers_of_inputs = {"passages", "thresholds"}
    assert scripts - makers_of_inputs == {part.command.split()[0] for part in PARTS.values()}
