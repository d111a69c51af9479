PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12
LOWEST_TESTS := table_reading or table_models or scan_reading or scan_volumes or dicom or workbooks or pickles or model_files or training_loop or internals

.PHONY: run test test-lowest lint bench illustrations

run: .venv/installed
	$(BIN)/thetalab $(ARGS)

test: .venv/installed-test
	$(BIN)/pytest $(ARGS)

# The quick tests that lean on libraries, with each library at the lowest version that we allow.
test-lowest: .venv/installed-test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip freeze --quiet --python build/lowest --exclude-editable > build/lowest.txt
	$(BIN)/uv pip install --quiet --python build/lowest --constraint build/lowest.txt --editable ".[test]"
	env -u THETALAB_TEST_DATA build/lowest/bin/pytest -q -k "$(LOWEST_TESTS)"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/mypy && ln -sfn ../.. build/mypy/thetalab
	$(BIN)/mypy
	$(BIOME) ci --error-on-warnings

# These two variables would pin OpenBLAS to an older, slower kernel.
bench: .venv/installed-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

illustrations: .venv/installed-test
	PYTHONPATH=tests $(BIN)/python -m illustrations

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
