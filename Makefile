# Each target sets up what it needs: the virtual environment, an engine, mmdebstrap.
PYTHON ?= python3
MATRIX ?= default
EXAMPLE ?= examples/vision
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE
SELECT := $(if $(wildcard $(MATRIX)),-f $(MATRIX),$(MATRIX))
HEAVY := $(patsubst tests/heavy/%/,test-%,$(sort $(dir $(wildcard tests/heavy/*/test_*.py))))
SCRIPTS := $(shell find generator scripts benchmarks -name '*.sh' | grep -vFf scripts/unlinted.txt)

.NOTPARALLEL:
.PHONY: $(HEAVY) build-matrix dev unit coverage test test-all lint bench bench-fix generated constraints bootstrap-tools

build-matrix: .venv/.ready bootstrap-tools  ## Build a matrix, and test an example in each image
	-$(BIN)/envgen doctor --setup
	$(BIN)/envgen test $(SELECT) --source $(EXAMPLE)

dev: .venv/.ready-dev  ## Install envgen and the development tools in .venv

unit: .venv/.ready-dev  ## The quick tests
	$(BIN)/pytest -q -n auto tests/unit

coverage: .venv/.ready-dev  ## The tests that need no engine, with their coverage
	$(BIN)/pytest -q -n auto --cov --cov-report=term:skip-covered tests/unit tests/integration

# Container tests mostly wait for the engine, so four workers pay even on two cores.
test: lint bootstrap-tools  ## Lint, types, and all tests but the heavy ones
	$(BIN)/pytest -n 4 --dist worksteal tests/container tests/integration tests/unit

test-all: test $(HEAVY)  ## Also every group of tests/heavy

$(HEAVY): test-%: .venv/.ready-dev bootstrap-tools  ## One group, such as test-engines
	$(BIN)/python scripts/remove_new_images.py $(BIN)/pytest -n 2 --dist loadfile tests/heavy/$*

lint: .venv/.ready-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/shellcheck $(SCRIPTS)
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.ready-dev bootstrap-tools  ## Compare with HPCCM; needs root and dockerd
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(BENCH)

bench-fix: .venv/.ready bootstrap-tools  ## Run `envgen test --fix` on each checkout in CHECKOUTS
	$(BIN)/python -m benchmarks.checkouts $(CHECKOUTS)

generated: .venv/.ready  ## Write images/ and the JSON Schema again
	$(BIN)/python scripts/generate.py

constraints: .venv/.ready  ## Move the pinned development tools to their newest versions
	$(BIN)/uv pip compile --quiet --system-certs --extra dev --no-header --no-annotate --universal \
		--python-version 3.11 pyproject.toml >constraints.txt

# mmdebstrap makes Debian bases where no registry answers. Without apt, a registry must answer.
bootstrap-tools:
	@if ! command -v mmdebstrap >/dev/null && command -v apt-get >/dev/null; then \
		echo "Installing mmdebstrap and debian-archive-keyring with apt-get"; \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get -qq update; \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
			mmdebstrap debian-archive-keyring >/dev/null \
		|| echo "mmdebstrap is not installed, so bases must come from a registry"; \
	fi

.venv/.ready: pyproject.toml constraints.txt
	@echo "Installing envgen and its libraries in .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.ready-dev: .venv/.ready
	@echo "Installing the development tools in .venv"
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
