import kbkit
from tests.verification.corpora import kb_of, run


def test_the_demo_runs_twice_and_ends_by_naming_a_report(tmp_path):
    result = kbkit.demo(tmp_path)
    assert [verdict.label[0] for verdict in result.verdicts] == list("SRRSNN")
    assert result.decker_verdict.label == "REFUTED"
    assert "air" in result.decker_verdict.explanation.concepts
    shown = run("demo", tmp_path).stdout
    assert shown.startswith("Use encyclopaedia")
    assert shown.endswith(f"{tmp_path / 'profile.html'}\n")
    assert "Use encyclopaedia" in (tmp_path / "profile.html").read_text()


def test_the_demo_leaves_a_users_knowledge_base_alone(tmp_path):
    mine = kb_of(tmp_path / "news", "My own article.")
    run("demo", tmp_path, status=1)
    assert [document.text for document in kbkit.open(mine)] == ["My own article."]
