PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test oldest clean

# Find the weights (1, 5) of Broucke's three-body orbit A3 from its shuffled positions.
demo: .venv/runtime
	mkdir -p build
	$(BIN)/python -c "import erlangen as er, numpy as np; \
	points = np.random.default_rng(0).permutation(er.datasets.broucke('A3')); \
	np.savetxt('build/broucke.csv', points, delimiter=',', header='x1,y1,x2,y2,x3,y3', comments='')"
	$(BIN)/erlangen detect build/broucke.csv --group "SO(2)" \
	--plot build/broucke.png --report build/broucke.html

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2

# Build the package, install it with the oldest libraries that it allows, and try it there.
oldest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct \
	--reinstall-package erlangen ".[anndata,dask,nwb]" "networkx>=3.2" "pytest>=8"
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 build/oldest/bin/pytest -q tests/files tests/smoke.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/runtime

clean:
	rm -rf .venv build dist
