PYTHON ?= python3
BIN := .venv/bin
MODELS := torch==2.13.0 transformers==5.27.1

.PHONY: barometer install test lint check-site bench calibrate lock

barometer: install ## A real finding on small local models, with no key, in demo/
	$(BIN)/barometer demo

install: .venv/.installed ## The barometer command, in .venv

test: lint check-site .venv/.transformers ## Every check that CI runs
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

bench: .venv/.dev .venv/.transformers .venv-bench/.installed .venv-lm-eval/.installed ## Speed and memory targets; ONLY=collect runs one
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

# Outside the lock, which would hold one machine's build of PyTorch and its CUDA libraries. Few of
# their thousands of modules are ever imported, so they are not compiled.
.venv/.transformers: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-compile --constraint requirements.lock $(MODELS)
	touch $@

# lm-evaluation-harness is measured on the same PyTorch and Transformers, in its own environment.
.venv-lm-eval/.installed: | .venv/.dev
	$(PYTHON) -m venv .venv-lm-eval
	.venv-lm-eval/bin/python -m pip install --quiet --no-compile $(MODELS) "lm-eval[hf]==0.4.13"
	touch $@

# inspect_ai is only something to measure against, so it gets an environment of its own.
.venv-bench/.installed: | .venv/.dev
	$(PYTHON) -m venv .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench/bin/python --group bench
	touch $@
