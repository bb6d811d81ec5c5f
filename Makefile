PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo quick test setup lint

demo: .venv/.runtime
	$(BIN)/rayem demo

quick: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not slow" -n 2 --dist loadfile

# Each test of tests/cluster needs both cores, so those run one at a time.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --ignore tests/cluster -n 2 --dist loadfile
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/cluster

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/.dev

.venv/.runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/.dev: .venv/.runtime
	$(INSTALL) -e '.[dev]'
	touch $@
