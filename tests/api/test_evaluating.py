import pytest

import kbkit
from kbkit.errors import InputError
from tests.verification.corpora import demo_kbs, flags, run, run_json

SETS = {
    "general": [
        {"claim": "An octopus has three hearts.", "label": "true"},
        {"claim": "Sydney is the capital of Australia.", "label": "false"},
        {"claim": "Argentina won the 2022 World Cup.", "label": "true"},
        {"claim": "Bitcoin was launched in 2009.", "label": "not enough info"},
    ],
    "sport": [{"claim": "Argentina won the 2022 World Cup.", "label": "true"}],
}


@pytest.fixture(scope="module")
def kbs(tmp_path_factory):
    return demo_kbs(tmp_path_factory.mktemp("kbs"), ("encyclopaedia", "news"))


def test_every_row_of_the_table(kbs, tmp_path):
    result = kbkit.evaluate(SETS, kbs, report=tmp_path / "table.html")
    assert {cell.kb: cell.accuracy for cell in result.cells if cell.claims == "general"} == {
        "encyclopaedia": 0.75,
        "news": 0.5,
        "None": 0.25,
        "All": 1.0,
        "Best Evidence (task)": 0.75,
        "Best Evidence (claim)": 1.0,
    }
    assert [task.majority_accuracy for task in result.tasks] == [0.5, 1.0]
    assert result.fit_correlation.within_task > 0.9
    assert (tmp_path / "table.html").read_text().count("<circle") == 8


def test_the_command(kbs, tmp_path):
    claims = tmp_path / "mine.csv"
    claims.write_text(
        "claim,label\n" + "".join("{claim},{label}\n".format(**c) for c in SETS["general"])
    )
    (result,) = run_json("evaluate", claims, *flags(kbs), "--binary", "--sample", 2)
    assert result["tasks"][0]["claims"] == 2
    assert set(result["cells"][0]) >= {"claims", "kb", "accuracy", "interval", "macro_f1", "fit"}
    assert "Majority label" in run("evaluate", claims, "--kb", kbs[0]).stdout


def test_a_set_is_named_by_a_prefix_that_is_no_part_of_its_path(kbs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "split=dev").mkdir()
    (tmp_path / "split=dev/sport.csv").write_text("claim,label\nArgentina won.,true\n")
    sets = ["World Cup=split=dev/sport.csv", "split=dev/sport.csv"]
    result = kbkit.evaluate(sets, kbs[1], report="table.md")
    assert [task.name for task in result.tasks] == ["World Cup", "sport"]
    assert "Claims in World Cup" in (tmp_path / "table.md").read_text()


def test_unlabelled_claims_are_not_taken_for_undecided_ones(kbs, caplog):
    result = kbkit.evaluate([[*SETS["sport"], {"claim": "Chess is old.", "label": ""}]], kbs[1])
    assert result.tasks[0].claims == 1
    assert "left out 1" in caplog.text
    with pytest.raises(InputError, match="nothing to evaluate"):
        kbkit.evaluate([["Chess is old."]], kbs)


def test_an_unknown_label_is_refused(kbs):
    with pytest.raises(InputError, match="perhaps"):
        kbkit.evaluate([[{"claim": "Chess is old.", "label": "perhaps"}]], kbs)
