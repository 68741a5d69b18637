# Everything is installed into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint generated wheel-check

demo: .venv/product
	$(BIN)/kbkit demo

test: .venv/development
	$(BIN)/pytest

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites schemas/, docs/cli.md and docs/python.md from the code.
generated: .venv/development
	$(BIN)/python -m tests.generated

# Builds the sdist and the wheel, and runs the demo from the wheel.
wheel-check: .venv/development
	.ci/wheel $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/development: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@
