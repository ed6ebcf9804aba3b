PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
LOCK := $(BIN)/uv pip compile --quiet --universal --generate-hashes --python-version 3.11 \
	--custom-compile-command "make lock" pyproject.toml

# Packages are compiled on first import, not at install. Uncached, a server starts three times slower.
unexport PYTHONDONTWRITEBYTECODE

# Without npm, the tests of the TypeScript clients skip and say so.
NODE_MODULES := $(if $(shell command -v npm),node_modules/.package-lock.json)

FAST_TESTS := $(addprefix tests/,games tables bots wire records seeding runtime test_text_files.py)

.PHONY: run test test-fast lint format generate lock cluster chaos chaos-long soak bench train

run: $(VENV)/.run
	@exec $(BIN)/cardtable dev

test: $(VENV)/.dev $(NODE_MODULES)
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

test-fast: $(VENV)/.dev
	$(BIN)/pytest --fast --numprocesses=auto --maxprocesses=4 $(or $(ARGS),$(FAST_TESTS))

lint: $(VENV)/.dev node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code --exclude-path proto/google
	$(BIN)/python scripts/generate.py --check
	npm run lint

format: $(VENV)/.dev node_modules/.package-lock.json
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	$(BIN)/buf format --write --exclude-path proto/google
	npm run format

generate: $(VENV)/.dev node_modules/.package-lock.json
	$(BIN)/python scripts/generate.py

cluster: $(VENV)/.run
	@exec $(BIN)/python deploy/cluster.py $(ARGS)

chaos: $(VENV)/.dev
	$(BIN)/python -m tests.chaos $(ARGS)

chaos-long: $(VENV)/.dev
	$(BIN)/python -m tests.chaos.long $(ARGS)

soak: $(VENV)/.dev
	$(BIN)/python -m tests.chaos soak $(ARGS)

bench: $(VENV)/.dev
	folder=$$(bench/node22.sh) && export PATH="$$folder:$$PATH" && \
		npm ci --prefix bench/peers && $(BIN)/python -m bench $(ARGS)

train: $(VENV)/.run
	$(BIN)/python -m training $(ARGS)

lock:
	$(LOCK) --output-file requirements.lock
	$(LOCK) --extra tracing --group dev --constraint requirements.lock --output-file requirements-dev.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"cardtable needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV) || (rm -rf $(VENV); false)

$(VENV)/.run: requirements.lock pyproject.toml | $(BIN)/python
	$(PIP) install --no-compile --require-hashes --no-deps --requirement requirements.lock
	$(PIP) install --no-deps --editable .
	@touch $@

$(VENV)/.dev: requirements-dev.lock $(VENV)/.run
	$(PIP) install --no-compile --require-hashes --no-deps --requirement requirements-dev.lock
	$(PIP) install --no-deps --editable clients/python
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
