PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# `make test EXTRAS=dev,semantic` also runs the tests that need torch.
EXTRAS ?= dev
# Requirements to install first, such as one build of torch.
PINS ?=

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/searchapp demo

# One numerical thread for each test process, or they fight over the cores.
test: $(VENV)/installed-$(EXTRAS)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-$(EXTRAS): pyproject.toml | $(BIN)/pip
	$(if $(PINS),$(BIN)/pip install --quiet $(PINS))
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@ $(VENV)/installed
