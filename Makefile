PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The release that the tests compare the engine with. Name a CPU build here to save a large download.
TORCH ?= torch==2.13.0
# The tests check pages for accessibility with this release of axe-core.
AXE_VERSION := 4.14.1
AXE := $(VENV)/.axe-$(AXE_VERSION)

.PHONY: demo test

demo: $(VENV)/.base
	$(BIN)/promptdial demo

test: $(VENV)/.dev $(AXE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# Many tests start a process, which would compile all of the source again if it may not cache it.
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 2 --dist loadfile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "PromptDial needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet "$(TORCH)"
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ $(VENV)/.base

# Without npm, the tests that need axe-core skip.
$(AXE): | $(BIN)/python
	-npm install --silent --no-save --no-package-lock --no-audit --ignore-scripts \
		--prefix $(VENV)/share/axe axe-core@$(AXE_VERSION) && touch $@
