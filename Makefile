PYTHON ?= python3.15
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test check

# The examples always go to the default store, even in a shell that is set up for a real one.
unexport PLANNER_STORE

demo: .venv/.installed
	$(BIN)/planner lint
	$(BIN)/planner plan
	$(BIN)/planner apply
	$(BIN)/planner status
	$(BIN)/python examples/show.py

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8

check: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@
