"""The files that are generated from the code. `make generated` rewrites them."""

import ast
import dataclasses
import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import click
import msgspec

import kbkit
from kbkit.api.recipes import RecipeSummary
from kbkit.bases.exporting import Exported
from kbkit.bases.recipes import Recipe
from kbkit.cli.main import main
from kbkit.evidence.training import Training
from kbkit.records import Verdict
from kbkit.reports.hits import SearchResult
from kbkit.sources.pieces import Rejected
from kbkit.store.manifest import Manifest
from kbkit.suitability.profile import Profile
from kbkit.suitability.results import Evaluation

COMMANDS_OPENING = """# Command reference

`make generated` writes this page. Results go to stdout, progress and notes to stderr.
Exit status 0 is success, 1 a bad input or a damaged knowledge base, and 2 a usage error.
Output is coloured only on a terminal, and never with `NO_COLOR` set.

## Shell completion

Commands, options, choices and paths complete once your shell's start-up file has this line:

| Shell | File | Line |
|---|---|---|
| bash 4.4 or later | `~/.bashrc` | `eval "$(_KBKIT_COMPLETE=bash_source kbkit)"` |
| zsh, after `compinit` | `~/.zshrc` | `eval "$(_KBKIT_COMPLETE=zsh_source kbkit)"` |
| fish | `~/.config/fish/config.fish` | `source (_KBKIT_COMPLETE=fish_source kbkit \\| psub)` |
"""
PYTHON_OPENING = """# Python reference

`make generated` writes this page. Every name here is an attribute of `kbkit`, and each command
has a function of its name. Where a message names an option such as `--skip-bad`, the argument is
`skip_bad`. [Keeping a knowledge base up to date](updating.md) is a guide.
"""
ALIASES = (ast.Assign, ast.TypeAlias)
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
    "sync": kbkit.Synced,
    "training": Training,
    "verifier-training": kbkit.VerifierTraining,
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


def public_statements():
    """For each public name, the statement that makes it, and any description that follows."""
    for line in ast.parse((ROOT / "kbkit/__init__.pyi").read_text("utf-8")).body:
        if line.module and not (name := line.names[0].name).startswith("_"):
            source = inspect.getsource(importlib.import_module(f"kbkit.{line.module}"))
            body = ast.parse(source).body
            at = next((n for n, node in enumerate(body) if name_of(node) == name), None)
            assert at is not None, f"__init__.pyi should import {name} from where it is defined"
            if isinstance(body[at], ast.ClassDef):
                inherit_fields(body[at], getattr(kbkit, name))
            yield name, [body[at], *(n for n in body[at + 1 :][:1] if isinstance(n, ast.Expr))]


def inherit_fields(node, kind):
    """Show a dataclass with the fields of its base, which has no entry of its own."""
    if dataclasses.is_dataclass(base := kind.__base__):
        inherited = ast.parse(inspect.getsource(base)).body[0]
        own = set(map(name_of, node.body)) - {""}
        kept = (each for each in inherited.body[1:] if name_of(each) not in own)
        fields = [each for each in kept if not isinstance(each, ast.FunctionDef)]
        node.bases, node.body[1:1] = [], fields


def declaration(statements):
    """As the source has them, without bodies or private members."""

    def strip(node):
        if isinstance(node, ast.FunctionDef):
            node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
        elif isinstance(node, ast.ClassDef):
            node.decorator_list = []
            node.body = [strip(each) for each in node.body if not is_private(each)]
        return node

    return "\n".join(ast.unparse(strip(node)) for node in statements)


def name_of(node):
    if isinstance(node, ast.TypeAlias):
        return node.name.id
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    return getattr(node, "name", None) or getattr(targets[0], "id", "")


def is_private(node):
    shown = ("__len__", "__iter__", "__contains__", "__getitem__")
    return name_of(node).startswith("_") and name_of(node) not in shown


def python_reference():
    public = dict(sorted(public_statements(), key=lambda item: (item[0] < "a", item[0])))
    aliases = [public.pop(name) for name in list(public) if isinstance(public[name][0], ALIASES)]
    blocks = {name: declaration(statements) for name, statements in public.items()}
    blocks["Types of arguments"] = "\n\n".join(map(declaration, aliases))
    sections = (f"## {name}\n\n```py\n{code}\n```\n" for name, code in blocks.items())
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
