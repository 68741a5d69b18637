"""The manual's examples, and the example in each command's help, run as written."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import click
import openpyxl
import pytest
from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from tests import generated

DEMO = generated.ROOT / "indexes/demo"
PAGES = [generated.ROOT / "README.md", *sorted((generated.ROOT / "docs").glob("*.md"))]
# These need a download, a service, Java or a large model, and are only checked for their syntax.
ELSEWHERE = re.compile(
    r"--recipe|\bray\b|internet|\bweb\b|lucene|pyserini|decker|ablate|enwiki|pubmed|posts|demo"
)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The files and knowledge bases that the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    news = (DEMO / "news.jsonl").read_text() + '{"id": "story-1", "text": "A flood."}\n'
    facts = [json.loads(line) for line in (DEMO / "abstracts.jsonl").read_text().splitlines()[:6]]
    claims = [
        {"claim": (gold := each["text"].split(". ")[0] + "."), "label": "true", "evidence": [gold]}
        for each in facts
    ]
    (folder / "articles.jsonl").write_text(news)
    (folder / "today.jsonl").write_text('{"id": "story-2", "text": "A drought."}\n')
    (folder / "markdown").mkdir()
    (folder / "markdown/tide.md").write_text("# Tide\n\nIt turns.\n")
    shutil.copy(DEMO / "concepts.csv", folder)
    for name in ("claims", "fever", "scifact"):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in claims))
    for name in ("claims.csv", "new-claims.csv"):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([("claim", "label"), ("Whales breathe air.", "true")])
    book = openpyxl.Workbook()
    for row in (["Quote"], ["Whales breathe air."]):
        book.active.append(row)
    book.save(folder / "claims.xlsx")
    kbkit.build(folder / "news", folder / "articles.jsonl")
    kbkit.build(folder / "wiki", DEMO / "encyclopaedia.jsonl")
    kbkit.build(folder / "papers", DEMO / "abstracts.jsonl")
    kbkit.build(folder / "concepts", DEMO / "concepts.csv")
    return folder


@pytest.fixture(autouse=True)
def workspace(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))


def run_line(line):
    words = shlex.split(line.partition(" > ")[0], comments=True)
    words = words[words.index("kbkit") + 1 :]
    if ELSEWHERE.search(line):
        command = main
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("example", words)
        return
    if words[0] == "build" and (Path(words[1]) / "manifest.json").exists():
        shutil.rmtree(words[1])
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page):
    text, names = page.read_text("utf-8"), {"kbkit": kbkit}
    for language, block in re.findall(
        r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE
    ):
        if language == "sh":
            for line in block.replace("\\\n", " ").splitlines():
                if re.search(r"(^|\s)kbkit \w", line.partition("#")[0]):
                    run_line(line)
        else:
            code = compile(block, page.name, "exec")
            if not ELSEWHERE.search(block):
                exec(code, names)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


@pytest.mark.parametrize("context", list(generated.commands()), ids=lambda each: each.command_path)
def test_each_commands_help_has_an_example_that_runs(context):
    [example] = re.findall(r"Example:[\s\b]+(kbkit .*)", context.command.help)
    assert example.startswith(context.command_path)
    run_line(example)
