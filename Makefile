PYTHON ?= python3
BIN := .venv/bin

.PHONY: barometer install test lint check-site bench calibrate lock

barometer: install ## A real finding on small local models, with no key, in demo/
	$(BIN)/barometer demo

install: .venv/.installed ## The barometer command, in .venv

test: lint check-site ## Every check that CI runs
	scripts/install_chromium.sh
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

check-site: install ## The committed waves recompute, and public/ is not stale
	$(BIN)/barometer verify
	$(BIN)/barometer build --check

bench: .venv/.dev .venv-bench/.installed ## Speed and memory targets; ONLY=collect runs one
	$(BIN)/python -m bench $(ONLY)

calibrate: .venv/.dev ## False-positive rates, power and coverage, by simulation
	$(BIN)/python -m calibration $(ONLY)

lock: .venv/.dev ## Write requirements.lock again from pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Barometer needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	$(BIN)/python -m compileall -q instrument
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	touch $@

# inspect_ai is only something to measure against, so it gets an environment of its own.
.venv-bench/.installed: | .venv/.dev
	$(PYTHON) -m venv .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench/bin/python --group bench
	touch $@
