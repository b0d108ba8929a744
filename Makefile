# The first of these that works is used. `make PYTHON=/path/to/python` names another.
PYTHON ?= python3 python3.14 python
WORKS := -c 'import ensurepip, sys; sys.exit(sys.version_info[:2] != (3, 14))' 2>/dev/null
# venv keeps the interpreter of an environment that exists, even one that does not work.
CLEAR = $(shell $(BIN)/python $(WORKS) || echo --clear)
CHOSEN = $(shell for each in $(PYTHON); do $$each $(WORKS) && echo $$each && break; done)
NO_PYTHON = pyscore needs Python 3.14 with its venv module, and found none among: \
	$(PYTHON). Install one (on Debian or Ubuntu, with its -venv package), or name it with \
	`make PYTHON=/path/to/python`
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: setup demo test lint docs benchmark weights compiled

setup: .venv/.core

demo: .venv/.core
	$(BIN)/pyscore demo

# Each process has a core. tests/conftest.py sets the order.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint --processes 0 dbt_project/models dbt_project/tests sql pyscore

docs: .venv/.dev
	$(BIN)/pytest -n auto tests/manual.py

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks.speed

weights: .venv/.dev
	$(BIN)/python -m weights

compiled: .venv/.core
	$(BIN)/python -m pyscore.warehouse.building.compiled

.venv/.core: pyproject.toml constraints.txt
	$(or $(CHOSEN),$(error $(NO_PYTHON))) -m venv $(CLEAR) .venv
	$(INSTALL) --constraint constraints.txt --editable .
	touch $@

# The tests open the warehouse with DuckDB 1.4, the oldest client that it promises to work in.
.venv/.dev: .venv/.core
	$(INSTALL) --constraint constraints.txt --editable '.[semantic,dev]'
	$(INSTALL) --no-warn-conflicts --upgrade --target .venv/oldest-client duckdb==1.4.2
	touch $@
