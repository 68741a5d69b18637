"""The manual's examples, and the example in each command's help, run as written."""

import re
import shutil

import pytest

import kbkit
from kbkit.cli.failures import example_of
from tests import examples, generated

PAGES = [generated.ROOT / "README.md", *sorted((generated.ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    examples.lay_out(folder := tmp_path_factory.mktemp("manual"))
    return folder


@pytest.fixture
def shell(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))
    with examples.Shell(monkeypatch) as shell:
        yield shell


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, shell):
    names = {"kbkit": kbkit}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            for name in re.findall(r'kbkit.build\("(\w+)"', block):
                examples.make_way(name)
            exec(compile(block, page.name, "exec"), names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if re.search(r"(^|\| )kbkit \w", line.partition("#")[0]):
                shell.run(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


@pytest.mark.parametrize("context", list(generated.commands()), ids=lambda each: each.command_path)
def test_each_commands_help_has_an_example_that_runs(context, shell):
    example = example_of(context.command)
    assert example.startswith(context.command_path)
    shell.run(example)
