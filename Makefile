PYTHON ?= python3
PAPERS ?= examples/papers
QUESTION ?= papers using A100 40GB

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Recipes read these from the environment, so that no quote or space in them reaches the shell.
export PAPERS QUESTION
export ORT_DISABLE_TELEMETRY := 1
export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: demo test test-all lint

# The demo has a graph for each folder, so that example papers never answer for yours.
demo: .venv/installed
	@papers=$$($(BIN)/python -c 'import os; print(os.path.expanduser(os.environ["PAPERS"]))'); \
	export KGBUILD_GRAPH=build/demo-$$(printf %s "$$papers" | cksum | cut -d' ' -f1); \
	$(BIN)/kgbuild ingest --graph "$$KGBUILD_GRAPH" -- "$$papers" || [ $$? -eq 1 ] && echo && \
	$(BIN)/kgbuild ask "$$QUESTION"

test: .venv/installed-dev
	$(BIN)/pytest -m "not extended"

test-all: .venv/installed-all
	$(BIN)/pytest $(PYTEST_OPTIONS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable ".[dev]"
	@touch $@

.venv/installed-all: .venv/installed-dev tests/graph/package.json
	$(PIP) --editable ".[ray,similar]" arcadedb-embedded==26.10.2.post1
	npm install --prefix tests/graph --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@
