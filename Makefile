PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/.installed
	$(BIN)/python manage.py serve $(ARGS)

# The tests start hundreds of commands, so the source is compiled once for them all.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q portal evaluation dialogue_engine
	$(BIN)/python -m pytest --numprocesses=3 --dist=loadgroup $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	PORTAL_DATA_DIR=.mypy_cache/data $(BIN)/mypy

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
