PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-oldest lint docs check-wheel bench

run: .venv/has-core
	$(BIN)/lpgames solve one-card-poker --out out/one-card-poker
	$(BIN)/lpgames table one-card-poker --out out/one-card-poker/payoff-table.csv

test: .venv/has-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-docs
	$(BIN)/mkdocs build --strict

# The tests again, on the oldest version that pyproject.toml allows of each dependency.
test-oldest: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --extra openspiel --extra cluster \
		--python $(BIN)/python pyproject.toml | grep -v '^ *#' > .venv/oldest.txt
	$(PYTHON) -m venv --clear .venv/oldest
	.venv/oldest/bin/pip install --quiet --requirement .venv/oldest.txt --editable ".[test]"
	NUMBA_CACHE_DIR=.venv/oldest/cache .venv/oldest/bin/pytest -q -n 2 --dist loadfile $(ONLY)

check-wheel:
	PYTHON=$(PYTHON) .ci/check-wheel

bench: .venv/has-bench
	$(BIN)/python benchmarks/run.py $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
