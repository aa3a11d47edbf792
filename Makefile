PYTHON ?= python3
BIN := .venv/bin
SCRATCH ?= $(CURDIR)/.venv/scratch
.PHONY: lab present test test-all lint bench binder test-oldest test-newest screenshots recording answers assignments

lab: .venv/.has-lab
	$(BIN)/alviz lab $(ARGS)

present: .venv/.has-lab
	$(BIN)/alviz present $(or $(ARGS),1)

test: .venv/.has-test
	@if command -v npm >/dev/null; then $(MAKE) --no-print-directory node_modules; fi
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m "not slow" $(ARGS)

# The quick tests, and then the rest.
test-all: test
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m slow $(ARGS)

lint: .venv/.has-test .venv/.has-lint node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent check

bench: .venv/.has-test .venv/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "alviz needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.has-lab: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/.has-lab

# What Colab has loaded before a notebook can install anything, for tests/widgets/test_colab.py.
.venv/.has-test test-oldest test-newest: | .venv/colab
.venv/colab: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ traitlets==5.7.1 ipywidgets==7.7.1 \
		ipykernel==6.17.1 ipython==7.34.0 backcall decorator ipython_genutils pickleshare

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

# Needs micromamba. Builds what Binder would, runs the course in it, and checks the configuration.
binder: .venv/.has-tools
	micromamba create --yes --quiet --prefix $(SCRATCH)/binder --file binder/environment.yml
	micromamba run --prefix $(SCRATCH)/binder binder/postBuild
	micromamba run --prefix $(SCRATCH)/binder binder/start alviz export $(SCRATCH)/site
	$(BIN)/repo2docker --no-build --user-id 1000 --user-name jovyan . > $(SCRATCH)/Dockerfile

# The tests on the oldest Python and dependencies that pyproject.toml allows, and on the newest.
test-oldest: END := --python 3.11
test-oldest: RESOLUTION := lowest-direct
test-newest: END := --python 3.14
test-newest: RESOLUTION := highest
test-oldest test-newest: .venv/.has-tools node_modules
	$(BIN)/uv venv --quiet --clear $(END) $(SCRATCH)/$@
	$(BIN)/uv pip install --quiet --python $(SCRATCH)/$@ --resolution $(RESOLUTION) --editable ".[test]"
	$(SCRATCH)/$@/bin/python -m pytest -n 2 --dist loadgroup $(ARGS)

screenshots: .venv/.has-test
	$(BIN)/python -m docs.screenshots $(ARGS)

# Makes the students' versions, which are the ones that ship, from assignments/source.
assignments: .venv/.has-test
	rm -rf $(SCRATCH)/course && mkdir -p $(SCRATCH) && cp -r assignments $(SCRATCH)/course
	cd $(SCRATCH)/course && for name in $$(ls source); do \
		PATH="$(abspath $(BIN)):$$PATH" nbgrader generate_assignment --quiet $$name || exit 1; done
	cp $(SCRATCH)/course/release/*/*.ipynb notebooks/assignments

# Computes again the stored runs with which the explorer opens.
recording: .venv/.has-lab
	$(BIN)/python -m alviz.widgets.interleave_explorer.recording

# Asks the language model of lesson 10 again. Its library needs an older tokenizers than alviz's
# encoder does, so it gets an environment of its own.
answers:
	$(PYTHON) -m venv $(SCRATCH)/answers
	$(SCRATCH)/answers/bin/pip install --upgrade pip -e .
	$(SCRATCH)/answers/bin/pip install --group answers
	$(SCRATCH)/answers/bin/python -m alviz.widgets.cheap_oracle.recording
