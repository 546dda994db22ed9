PYTHON ?= python3
BIN := .venv/bin

OLDEST := .venv-oldest

.PHONY: demo test test-oldest lint

demo: .venv/.installed
	$(BIN)/featwise example breast-cancer -o demo/breast-cancer.csv
	$(BIN)/featwise advise demo/breast-cancer.csv --out demo

test: .venv/.installed-test
	$(BIN)/pytest -q -n 2 --dist loadfile

# With the lowest pandas and scikit-learn that pyproject.toml allows. TESTS="tests/files" runs only those.
test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/pytest -q -n 2 --dist loadfile $(TESTS)

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[test]"
	touch $@ .venv/.installed

$(OLDEST)/.installed: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet -e ".[test]" "pandas==2.3.0" "scikit-learn==1.8.0"
	touch $@
