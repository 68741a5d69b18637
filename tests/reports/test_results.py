"""What kbkit writes holds no password, and is never read back as evidence."""

import csv
import logging
import shutil

import openpyxl
import pytest

import kbkit
from kbkit.sources.pieces import ReadOptions
from kbkit.sources.reading import read
from tests.verification.corpora import kb_of, run

TEXT = "The ferry sails at noon, says http://ann:hunter2@example.org/times today."
URL = "https://ann:hunter2@example.org/ferry?token=hunter2"
FORMATS = ("html", "md", "json", "csv", "xlsx", "tex")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("inputs"), tmp_path_factory.mktemp("results")
    ferry = {"id": URL, "title": URL, "text": TEXT, "url": URL}
    kb = kb_of(folder / "kb", ferry, ferry | {"id": "copy"})
    claims = folder / "claims.csv"
    claims.write_text(f"claim,label,text\nThe ferry sails at noon.,true,{URL}\n")
    for command in ("profile", "verify", "evaluate"):
        for suffix in FORMATS if command == "verify" else ("html", "json", "csv"):
            shown = run(command, claims, "--kb", kb, "--report", results / f"{command}.{suffix}")
        if command == "verify":
            (results / "verify.txt").write_text(shown.stdout)
        (results / f"{command}.jsonl").write_text(run(command, claims, "--kb", kb, "--json").stdout)
    for arguments in (["search", kb, "ferry"], ["ledger", kb], ["info", kb]):
        (results / f"{arguments[0]}.jsonl").write_text(run(*arguments, "--json").stdout)
    (results / "search.txt").write_text(run("search", kb, "ferry").stdout)
    run("dedup", kb, "-o", results / "dedup.jsonl")
    return results


def texts(sources, **options):
    return [record.text for record in read(sources, ReadOptions(**options))]


def test_no_password_is_shown(results):
    for path in results.iterdir():
        if path.suffix == ".xlsx":
            shown = str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
        else:
            shown = path.read_text()
        assert "hunter2" not in shown, path.name
    assert "https://example.org/ferry" in (results / "verify.html").read_text()


def test_results_are_passed_over_and_counted(results, tmp_path, caplog):
    folder = shutil.copytree(results, tmp_path / "notes")
    with (results / "verify.csv").open(encoding="utf-8-sig") as file:
        rows = [["Checked on Monday"], *csv.reader(file)]
    with (folder / "resaved.csv").open("w", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    book = openpyxl.load_workbook(results / "verify.xlsx")
    del book["Made with"]
    book.save(folder / "resaved.xlsx")
    kb_of(folder / "kb", "It snows.")
    (folder / "real.md").write_text("It rains.")
    with caplog.at_level(logging.INFO, "kbkit"):
        assert texts(folder) == texts(folder, include="*") == ["It rains."]
    assert "file(s) that kbkit wrote, such as" in caplog.text
    assert texts([folder / "verify.md", folder / "real.md"]) == ["It rains."]


def test_a_report_among_claim_files_is_not_checked_again(results, save):
    report = save("week/checked.csv", (results / "verify.csv").read_bytes())
    save("week/checked.html", (results / "verify.html").read_bytes())
    assert kbkit.read_claims(report.parent).claims[0].text == "The ferry sails at noon."
    claims = save("week/new.txt", "It rains.")
    save("week/new.txt~", "It snows.")
    assert kbkit.read_claims(report.parent).paths == [claims]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tracker.csv", "Our tracker;\nNo.;Claim\n1;It snows.\n"),
        ("set.jsonl", '{"text": "It snows.", "label": "REFUTES"}\n'),
        ("set.json", '{"claims": [{"id": 1, "text": "It snows."}]}'),
        ("set.json", '[{"claim": "It snows.", "sources": [{"text": "It snows."}]}]'),
        ("real.md~", "It snows."),
        ("#real.md#", "It snows."),
        ("real.md.BAK", "It snows."),
    ],
)
def test_claim_files_and_backups_are_passed_over(save, tmp_path, name, content):
    save("real.md", "It rains.")
    save(name, content)
    assert texts(tmp_path) == ["It rains."]


def test_their_lookalikes_are_read(save, tmp_path):
    kbkit.export(kb_of(tmp_path / "kb", "One."), save("in/a.jsonl", ""))
    save("in/b.csv", "claim,text,label\n7,Two.,storm\n")
    save("in/claims.txt", "Three, which kbkit 0.1 checked.")
    assert texts(tmp_path / "in") == ["One.", "Two.", "Three, which kbkit 0.1 checked."]
    assert texts(save("old.md~", "Four.")) == ["Four."]
