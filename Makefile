PYTHON ?= python3
BIN := .venv/bin
# As the holocyte command sets it.
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: demo test lint test-training test-arm test-boot test-power-cuts test-update bench soak

demo: .venv/ready
	$(BIN)/holocyte demo

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-training: .venv-train/ready
	.venv-train/bin/pytest -o addopts=--import-mode=importlib tests/models/training tests/models/*/training

test-arm: .venv/ready
	tests/arm/run

# These three need root, and take SUITE=bookworm in place of Trixie.
test-boot: .venv/ready
	$(BIN)/python -m tests.boot.image
	$(BIN)/pytest -v --durations=0 -n 2 --dist loadfile tests/boot \
		--ignore tests/boot/test_power_cuts.py --ignore tests/boot/test_update.py

test-power-cuts: .venv/ready
	$(BIN)/python -m tests.boot.image
	$(BIN)/pytest -s tests/boot/test_power_cuts.py

test-update: .venv/ready
	$(BIN)/pytest -xv --durations=0 tests/boot/test_update.py

bench: .venv/ready
	$(BIN)/pip install -q -e '.[bench]'
	$(BIN)/pip install -q --no-deps pyholoscope==1.1.3
	for bench in tests/benchmarks/bench_*.py; do $(BIN)/python -m tests.benchmarks.$$(basename $$bench .py) || exit 1; done

soak: .venv/ready
	for soak in tests/soak/soak_*.py; do $(BIN)/python -m tests.soak.$$(basename $$soak .py) || exit 1; done

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[test]'
	$(BIN)/pip install -q --no-deps picamera2==0.3.38 videodev2
	touch $@

.venv-train/ready: pyproject.toml
	$(PYTHON) -m venv .venv-train
	.venv-train/bin/pip install -q -e '.[train]' pytest
	touch $@
