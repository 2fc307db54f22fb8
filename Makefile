PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint benchmarks

demo: .venv/user
	$(BIN)/whatmoved demo

test: .venv/dev
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/dev
	$(BIN)/python -m benchmarks

.venv/user: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[web]'
	touch $@

.venv/dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/user
