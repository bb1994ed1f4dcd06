# Each target makes its own environment in .venv. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-rapide lint bench

run: .venv/installed
	$(BIN)/vigie $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

test-rapide:
	$(MAKE) test ARGS="--rapides $(ARGS)"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --editable . --constraint constraints.txt
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]' --constraint constraints.txt
	touch $@ .venv/installed
