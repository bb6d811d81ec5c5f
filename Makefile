PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Tests start Python hundreds of times, so it keeps its bytecode even where the shell forbids that.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

.PHONY: demo quick test suite setup lint

demo: .venv/.runtime
	$(BIN)/rayem demo

quick: setup
	$(PYTEST) -m "not slow"

test: setup
	$(MAKE) -j2 lint suite

suite: setup
	$(PYTEST)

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
