PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Requirements to install first, such as one build of torch.
PINS ?=

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/searchapp demo

# One numerical thread for each test process, or they fight over the cores.
test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(if $(PINS),$(BIN)/pip install --quiet $(PINS))
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/installed
