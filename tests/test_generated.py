import json

import jsonschema
import pytest
from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from tests import generated


def test_generated_files_are_current():
    files = generated.files()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert not stale, "run `make generated`"
    assert set((generated.ROOT / "schemas").iterdir()) <= files.keys()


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
