"""Users' text stays text in every format, and the page works in a real browser."""

import csv
import io
import json
import re
import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
from markdown_it import MarkdownIt
from msgspec import structs
from rich.console import Console
from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import kbkit
from kbkit.claims.reading import ClaimSet
from kbkit.reports import console
from kbkit.reports.files import write_report
from kbkit.reports.of_verdicts import verdict_entry, verdict_report
from tests.verification.corpora import kb_of, run

MARKUP = (
    "</script><script>document.title='run'</script><img src=x> [bold red]x[/] [/oops] "
    r"\input{x} 5% $a_b$ & #1 ~^ | *y* `z` [link](x) {{7*7}}"
)
CLAIM = f"=1+1 The Alder Bridge opened in 1932 {MARKUP} 橋 \x1b[2J\x9b2J"
NAME = "=kb <i>[red]_&"
FORMATS = ("html", "md", "json", "csv", "xlsx", "tex")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    article = {
        "title": MARKUP,
        "text": f"It was a dry year. The Alder Bridge opened in 1932 {MARKUP} \x1b[2J. All came.",
        "url": "javascript:document.title='run'",
    }
    kbs = kb_of(folder / NAME, article), kb_of(folder / "other", "Venus has no moons.")
    claims = [{"claim": text, "label": "true"} for text in (CLAIM, f"@Chess {MARKUP[:40]}")]
    (folder / "claims.jsonl").write_text("\n".join(map(json.dumps, claims)))
    for command in ("profile", "verify", "evaluate"):
        for suffix in FORMATS:
            report = folder / f"{command}.{suffix}"
            shown = run(
                command, folder / "claims.jsonl", "--kb", kbs[0], "--kb", kbs[1], "--report", report
            )
        (folder / f"{command}.out").write_text(shown.output)
    return folder


@pytest.fixture(params=["profile", "verify", "evaluate"])
def report(request, made):
    return lambda suffix: (made / f"{request.param}.{suffix}").read_text("utf-8-sig")


@pytest.fixture(scope="module")
def verdict(made):
    return kbkit.verify([CLAIM], made / NAME)[0]


@pytest.fixture(scope="module")
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--no-sandbox", "--disable-background-networking"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def open_first_claim(browser):
    find(browser, "summary")[0].click()
    return WebDriverWait(browser, 10, 0.05).until(lambda _: find(browser, "blockquote"))[0]


def test_no_terminal_escape_is_written(report):
    for suffix in ("out", "md", "csv", "tex"):
        assert not re.search("[\x1b\x9b]", report(suffix))
    assert NAME in report("out")


def test_rich_markup_is_shown_as_typed(verdict):
    screen = Console(file=io.StringIO(), force_terminal=True, width=999)
    screen.print(console.verdict_lines(verdict_entry(verdict), verdict.label))
    assert screen.file.getvalue().count(MARKUP) >= 3


def test_markdown_holds_no_users_markup(report):
    page = MarkdownIt().enable("table").render(report("md"))
    assert not re.search("<(script|img|a|code|i)[ >]|<em>y", page)
    assert "=kb &lt;i&gt;[red]_&amp;" in page


def test_latex_holds_no_users_commands(report):
    body = report("tex").partition(r"\begin{document}")[2].replace(r"\width>", "")
    assert not re.search(r"\\input|(?<!\\)[%$#_~^<>]", body)
    assert r"=kb \textless{}i\textgreater{}{[}red{]}\_\&" in body


def test_no_cell_is_a_formula(report):
    cells = [cell for row in csv.reader(io.StringIO(report("csv"))) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert any(cell.startswith("'=") for cell in cells)


@pytest.mark.parametrize("command", ["profile", "verify", "evaluate"])
def test_no_cell_of_a_workbook_is_a_formula(made, command):
    book = openpyxl.load_workbook(made / f"{command}.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}


def test_a_workbook_is_the_users_table_with_verdicts_and_reads_back(made, tmp_path):
    (claims := tmp_path / "tracker.csv").write_text(
        "Our tracker;;;;\nNo.;Day;Claim;Rating;Code\n"
        "11;2021-01-08;;;007\n12;;Half of it is red.;mixed;1.50\n13;;Venus has no moons.;;-2.5\n"
    )
    kbkit.verify(claims, made / "other", report=(report := tmp_path / "checked.xlsx"))
    header, blank, mixed, checked = openpyxl.load_workbook(report).active.values
    assert header[:6] == ("No.", "Day", "Claim", "Rating", "Code", "verdict")
    assert blank[:6] == (11, datetime(2021, 1, 8), None, None, "007", None)
    assert (mixed[4], mixed[8]) == ("1.50", "not checked: half-true")
    assert checked[4:6] == (-2.5, "SUPPORTED")
    assert checked[9] == "[supports] Venus has no moons. [1]"
    assert checked[10].startswith("[1] other: ")
    again = kbkit.read_claims(report, kbkit.ClaimOptions(label_field="verdict")).claims
    assert [(claim.id, claim.label) for claim in again] == [("12", None), ("13", "SUPPORTED")]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
@pytest.mark.parametrize("command", ["profile", "verify", "evaluate"])
def test_latex_compiles_within_its_margins(made, tmp_path, command):
    compiler = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", made / f"{command}.tex"]
    assert b"Overfull" not in subprocess.check_output(compiler, cwd=tmp_path)


def test_json_has_the_text_as_typed_and_the_versions(made):
    whole = json.loads((made / "verify.json").read_text())
    assert whole["verdicts"][0]["claim"] == CLAIM
    assert whole["made_with"][f"Knowledge base {NAME}"] == kbkit.open(made / NAME).version
    assert re.fullmatch(r"cross-encoder/\S+ at \w{40}", whole["made_with"]["Scorer"])


@pytest.mark.parametrize("command", ["profile", "verify", "evaluate"])
def test_the_page_runs_no_users_text_and_requests_nothing(browser, made, command):
    browser.get_log("performance")
    browser.get(address := (made / f"{command}.html").as_uri())
    if command != "evaluate":
        assert MARKUP in open_first_claim(browser).text
    assert NAME in find(browser, "body")[0].text
    assert browser.title != "run"
    assert find(browser, "img, a") == browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    assert [r["request"]["url"] for r in requests if r["documentURL"] == address] == [address]


@pytest.mark.parametrize("command", ["profile", "verify", "evaluate"])
def test_the_page_fits_a_phone(browser, made, command):
    screen = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get((made / f"{command}.html").as_uri())
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375


def test_evidence_opens_to_its_neighbours(browser, made):
    browser.get((made / "verify.html").as_uri())
    quotation = open_first_claim(browser)
    assert "dry year" not in quotation.text
    find(quotation, "button")[0].click()
    assert "dry year" in quotation.text


def test_ten_thousand_claims_are_paged_searched_and_filtered(browser, verdict, tmp_path):
    verdicts = [
        structs.replace(verdict, id=str(n), claim=f"Café number {n}.", review=n % 1000 == 0)
        for n in range(10_000)
    ]
    write_report(verdict_report(verdicts, ClaimSet("c", []), {}), tmp_path / "long.html")
    browser.get((tmp_path / "long.html").as_uri())
    assert len(find(browser, "details")) == 50
    find(browser, "#more")[0].click()
    assert len(find(browser, "details")) == 100
    Select(find(browser, "#filter")[0]).select_by_value("Review")
    assert len(find(browser, "details")) == 10
    find(browser, "#search")[0].send_keys("CAFE 9000")
    assert [claim.text for claim in find(browser, ".claim")] == ["Café number 9000."]
