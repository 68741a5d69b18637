"""The files that are generated from the code. `make generated` rewrites them."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import click
import msgspec

import kbkit
from kbkit.api.recipes import RecipeSummary
from kbkit.bases.exporting import Exported
from kbkit.cli.main import main
from kbkit.records import Verdict
from kbkit.reports.bases import SearchResult
from kbkit.sources.pieces import Rejected
from kbkit.sources.recipes import Recipe
from kbkit.store.manifest import Manifest
from kbkit.suitability.evaluation import Evaluation
from kbkit.suitability.profile import Profile
from kbkit.verification.training import Training

COMMANDS_OPENING = """# Command reference

`make generated` writes this page. Results go to stdout, progress and notes to stderr.
Exit status 0 is success, 1 a bad input or a damaged knowledge base, and 2 a usage error.
"""
PYTHON_OPENING = """# Python reference

`make generated` writes this page. Every name here is an attribute of `kbkit`, and each command
has a function of its name. A `Base` is a path or an open `KnowledgeBase`. Errors are subclasses
of `KbkitError`. Notes go to the `kbkit` logger, and progress to `kbkit.progress.listening`.
"""
ROOT = Path(__file__).parent.parent
SCHEMAS = {
    "ablation": kbkit.Ablation,
    "decker-training": kbkit.DeckerTraining,
    "document": Exported,
    "duplicate": kbkit.Duplicate,
    "evaluation": Evaluation,
    "info": kbkit.Info,
    "manifest": Manifest,
    "profile": Profile,
    "recipe": Recipe,
    "recipe-summary": RecipeSummary,
    "rejected": Rejected,
    "search": SearchResult,
    "subgraph": kbkit.Subgraph,
    "training": Training,
    "verdict": Verdict,
}


def schema(kind):
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}


def commands(command=main, parent=None, name="kbkit"):
    """The context of every command, groups aside."""
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    if not isinstance(command, click.Group):
        yield context
        return
    for inner in sorted(command.commands):
        yield from commands(command.commands[inner], context, inner)


def parse(words):
    """The context of a command line, which is not run."""
    command, words = main, list(words)
    while isinstance(command, click.Group):
        command = command.commands[words.pop(0)]
    return command.make_context("example", words)


def command_reference():
    sections = (
        f"## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in commands()
    )
    return "\n".join([COMMANDS_OPENING, *sections])


def declaration(value):
    """A public function or class as its source declares it, without bodies or private members."""

    def strip(node):
        if isinstance(node, ast.FunctionDef):
            node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
        elif isinstance(node, ast.ClassDef):
            node.decorator_list = []
            node.body = [strip(each) for each in node.body if not is_private(each)]
        return node

    return ast.unparse(strip(ast.parse(inspect.getsource(value)).body[0]))


def is_private(node):
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    name = getattr(node, "name", None) or getattr(targets[0], "id", "")
    return name.startswith("_") and name not in ("__len__", "__iter__", "__getitem__")


def python_reference():
    values = [getattr(kbkit, name) for name in sorted(kbkit.__all__, key=lambda n: (n < "a", n))]
    sections = (f"## {each.__name__}\n\n```py\n{declaration(each)}\n```\n" for each in values)
    tidy = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "docs/python.md"]
    page = "\n".join([PYTHON_OPENING, *sections])
    return subprocess.check_output(tidy, input=page, cwd=ROOT, encoding="utf-8")


def files():
    found = {ROOT / "docs/cli.md": command_reference(), ROOT / "docs/python.md": python_reference()}
    for name, kind in SCHEMAS.items():
        text = msgspec.json.format(msgspec.json.encode(schema(kind))).decode()
        found[ROOT / f"schemas/{name}.json"] = text + "\n"
    return found


def stale():
    return [path.name for path, text in files().items() if path.read_text("utf-8") != text]


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content, encoding="utf-8")
