"""Small knowledge bases, and the command line, for the tests that check claims."""

import json

from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from kbkit.folders import bundled_folder

DEMO = bundled_folder("indexes") / "demo"


def demo_kbs(folder, names=("encyclopaedia", "abstracts", "news")):
    return [kbkit.build(folder / name, DEMO / f"{name}.jsonl", workers=1).path for name in names]


def kb_of(folder, *documents):
    records = [{"text": one} if isinstance(one, str) else one for one in documents]
    return kbkit.build(folder, records, workers=1).path


def flags(kbs):
    return [part for kb in kbs for part in ("--kb", kb)]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


class Echo:
    """A verifier that believes any passage with the claim's words, and a "not" before them."""

    def judge(self, pairs):
        return [{self._label(claim.rstrip("."), passage): 1} for claim, passage in pairs]

    def _label(self, claim, passage):
        if f"not so that {claim}".lower() in passage.lower():
            return "REFUTED"
        return "SUPPORTED" if claim.lower() in passage.lower() else "NOT_ENOUGH_INFO"
