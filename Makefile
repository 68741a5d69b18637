# Everything is installed into .venv, at the versions in constraints.txt, by uv if you have it.
VERSION := $(shell cat .python-version)
BIN := .venv/bin
UV ?= $(shell uv --version >/dev/null 2>&1 && echo uv)
PIP = $(if $(UV),$(UV) pip install --python $(BIN)/python,$(BIN)/python -m pip install)
INSTALL = $(PIP) --quiet --constraint constraints.txt

.PHONY: demo test lint generated wheel-check constraints FORCE

demo: .venv/product
	$(BIN)/kbkit demo

test: .venv/development
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites schemas/, docs/cli.md and docs/python.md from the code.
generated: .venv/development
	$(BIN)/python -m tests.generated

# Builds the wheel, installs it with the latest libraries, and runs the demo. Needs uv.
wheel-check: .venv/development
	.ci/wheel $(BIN)/python

# Moves constraints.txt to the latest releases. Needs uv.
constraints:
	{ echo "# The versions that kbkit is tested with. 'make constraints' writes this file."; \
	  echo pyjnius | uv pip compile --quiet --universal --python-version $(VERSION) --no-header \
	    --no-annotate --extra dev --extra ray pyproject.toml - || exit; \
	  echo pyserini | uv pip compile --quiet --python-version $(VERSION) --no-header \
	    --no-annotate --no-deps - || exit; } > constraints.new
	sed "s/^faiss-cpu==[^ ]*$$/& ; sys_platform != 'darwin' # Its wheel needs macOS 15./" \
	  constraints.new > constraints.txt
	rm constraints.new

# A .venv of another Python is replaced. `make PYTHON=PATH` names the Python to try first.
.venv/pyvenv.cfg: FORCE
	@is_right() { "$$1" -c 'import sys; sys.exit(sys.version.split(".")[:2] != "$(VERSION)".split("."))' >/dev/null 2>&1; }; \
	is_right $(BIN)/python && exit; \
	for python in "$(PYTHON)" python$(VERSION) python3 \
	  "$$(uv python find --system $(VERSION) 2>/dev/null)" \
	  "$${PYENV_ROOT:-$$HOME/.pyenv}"/versions/$(VERSION)*/bin/python; do \
	  if is_right "$$python"; then \
	    echo "Making .venv with Python $(VERSION)."; exec "$$python" -m venv --clear .venv; \
	  fi; \
	done; \
	echo "kbkit needs Python $(VERSION). Get it with 'uv python install $(VERSION)' or 'pyenv install $(VERSION)', or from python.org, and run make again." >&2; \
	exit 1

.venv/product: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

.venv/development: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/product
