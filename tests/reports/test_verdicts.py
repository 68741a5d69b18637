"""Every format shows what a reader needs to weigh a verdict."""

import csv
import io

import openpyxl
import pytest
from rich.console import Console

from kbkit.claims.reading import read_claims
from kbkit.records import Caveat, Evidence, Flag, Label, Reason, Stance, Verdict
from kbkit.reports import console
from kbkit.reports.files import write_report
from kbkit.reports.of_verdicts import verdict_entry, verdict_report
from tests.reports.test_formats import browser, find, open_first_claim  # noqa: F401

ITEM = Evidence(
    "kb", "a", "Policy", "Floods", 0, 6, {}, 0.9, Stance.REFUTES,
    context="Not covered", date="2024-05",
)  # fmt: skip
RUN = {"caveats": [Caveat.UNCALIBRATED]}
BACKED = Verdict(
    "1", "Floods are covered.", Label.REFUTED, {Label.REFUTED: 0.87}, None, True, [ITEM],
    [Flag.CORRECTED], sources=2, **RUN,
)  # fmt: skip
OPEN = Label.NOT_ENOUGH_INFO
BLANK = Verdict("2", "", OPEN, {OPEN: 1.0}, Reason.BLANK, False, [], **RUN)


@pytest.fixture
def written(tmp_path):
    def write(suffix, claims=(BACKED.claim, "")):
        report = verdict_report([BACKED, BLANK], read_claims(claims), {})
        write_report(report, path := tmp_path / f"checked.{suffix}")
        return path

    return write


def assert_complete(text):
    for part in (
        "Not covered",
        "2024-05",
        "2 independent sources",
        Flag.CORRECTED,
        "Confidence 87",
    ):
        assert part in text
    assert text.index("Not covered") < text.rindex("Floods")
    assert text.count("Confidence") == 1


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_documents(written, suffix):
    assert_complete(text := written(suffix).read_text())
    assert text.count("No calibration") == 1


def test_the_terminal():
    screen = Console(file=io.StringIO(), width=200)
    for verdict in (BACKED, BLANK):
        screen.print(console.verdict_lines(verdict_entry(verdict), verdict.label))
    assert_complete(screen.file.getvalue())


def test_the_page(written, browser):  # noqa: F811
    browser.get(written("html").as_uri())
    open_first_claim(browser)
    assert_complete(find(browser, "#claims")[0].text)


def test_the_sheet(written):
    backed, blank = csv.DictReader(io.StringIO(written("csv").read_text("utf-8-sig")))
    assert (backed["confidence"], backed["independent_sources"]) == ("0.87", "2")
    assert backed["evidence"] == "[refutes] Not covered › Floods [1]"
    assert "2024-05" in backed["evidence_source"]
    assert backed["why"] == f"{Flag.CORRECTED}; {Caveat.UNCALIBRATED}"
    assert (blank["verdict"], blank["confidence"]) == ("NOT_ENOUGH_INFO", "")


def test_a_cell_too_long_for_a_workbook_says_that_it_was_cut(written):
    path = written("xlsx", [{"claim": BACKED.claim, "sources": "x" * 40_000}, ""])
    assert openpyxl.load_workbook(path).active["B2"].value.endswith("holds no more]")
