# Each target sets up .venv and builds what has changed. `make test TESTS="-k sum --devices cpu"` passes options on.
PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := setup.py $(shell find rocarray -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
BUILD_TOOLS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")
# The tests start hundreds of processes, each of which would compile the package's Python again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-exhaustive test-sanitized lint build dist

demo: build
	$(BIN)/python examples/double_slit.py

test: build
	$(BIN)/python -m pytest -n auto --maxprocesses 8 $(TESTS)

test-exhaustive: build
	$(BIN)/python -m pytest -n auto --maxprocesses 8 -m exhaustive $(TESTS)

test-sanitized: build
	$(BIN)/python tests/faults/sanitizer.py -n auto $(TESTS)

lint: .venv/installed
	$(BIN)/ruff check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(BUILD_INPUTS))
	$(BIN)/mypy

build: .venv/built

# The wheel is built from the source distribution, as pip would. Python's own link command can name its folder, so it is
# replaced. Without a patcher, auditwheel fails where it would bundle a library: ROCm must share the system's libstdc++.
dist: | $(BIN)/pip
	rm -rf dist build/wheel
	$(BIN)/pip install --quiet build 'auditwheel>=6.8.2'
	$(BIN)/python -m build --sdist --outdir dist .
	LDCXXSHARED='$(CXX) -shared' $(BIN)/pip wheel --no-deps --no-cache-dir --wheel-dir build/wheel dist/*.tar.gz
	$(BIN)/auditwheel repair --patcher none --wheel-dir dist build/wheel/*.whl

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# The build tools go into .venv itself, where later builds can use them without pip.
.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -c '$(BUILD_TOOLS)' | $(BIN)/pip install --quiet --requirement /dev/stdin
	@echo "Building rocarray, which takes a few minutes on two cores"
	$(BIN)/pip install --quiet --no-build-isolation --editable '.[test,lint]'
	touch $@ .venv/built

.venv/built: $(BUILD_INPUTS) | .venv/installed
	@[ -z "$$(find $(BUILD_INPUTS) -newer $@)" ] || $(BIN)/python setup.py build_ext --inplace
	touch $@
