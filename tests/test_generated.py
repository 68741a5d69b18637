import json
import subprocess
import sys

import jsonschema
import pytest
from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from tests import generated


def test_generated_files_are_current():
    # In a process of its own: click keeps a command's help option as another test first made it.
    script = "from tests.generated import stale; print(*stale())"
    stale = subprocess.check_output([sys.executable, "-c", script], cwd=generated.ROOT, text=True)
    assert not stale.strip(), "run `make generated`"
    assert {path.stem for path in (generated.ROOT / "schemas").iterdir()} == set(generated.SCHEMAS)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("info", "info kb"),
        ("document", "export kb"),
        ("search", "search kb whale"),
        ("duplicate", "ledger kb"),
    ],
)
def test_output_follows_its_schema(name, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kbkit.build("kb", [{"id": name, "text": "A whale.", "year": 2020} for name in "ab"])
    printed = CliRunner().invoke(main, [*words.split(), "--json"]).stdout
    jsonschema.validate(json.loads(printed), generated.schema(generated.SCHEMAS[name]))


def test_each_command_has_a_function_of_its_name():
    names = {"_".join(each.command_path.split()[1:]) for each in generated.commands()}
    assert {name for name in names if not callable(getattr(kbkit, name, None))} == set()
