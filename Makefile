PYTHON ?= python3
BIN := .venv/bin
PACKAGES := agents cli files model state streams web
# One BLAS thread, as in every command.
BENCH := OPENBLAS_NUM_THREADS=1 PYTHONPATH=tests $(BIN)/python benchmarks/run.py

.PHONY: demo test lowest lint chaos bench soak

demo: .venv/installed
	$(BIN)/timely-tips demo

# Most of the time goes in waiting for brokers and workers, so two files run at once.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

# The same tests, with each dependency at the lowest version that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv --clear build/lowest
	grep -oE '"[A-Za-z0-9_-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' > build/lowest/pins.txt
	build/lowest/bin/pip install --quiet --constraint build/lowest/pins.txt --editable '.[dev]'
	build/lowest/bin/pytest $(ONLY)

chaos: .venv/installed-dev
	CHAOS_FAULTS=200 $(BIN)/pytest --capture=no tests/chaos

bench: .venv/installed-dev
	$(BENCH) $(ONLY)

soak: .venv/installed-dev
	$(BENCH) history trickle long-peer

# These tools cannot follow an editable install, so they read the folders through links in the installed shape.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typed/timely_tips
	ln -sf $(abspath $(PACKAGES) $(wildcard library/*.py)) build/typed/timely_tips/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p timely_tips
	cd build/typed && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q library $(PACKAGES)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q library $(PACKAGES)
	touch $@ .venv/installed
