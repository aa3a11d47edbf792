name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-latest # it comes with Chrome and Node.js
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: lint, python: "3.11" }
          - { target: test-oldest, python: "3.11" }
          - { target: test-newest, python: "3.14" }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y poppler-utils
      # In CI a skipped test would fail. The papers' data is not in the repository, and Ubuntu
      # lacks Debian's Firefox.
      - run: make ${{ matrix.target }} ARGS='-m "not paper_data" -k "not other_browsers"'

  # The Makefile's paths are Unix's, so these install and test as the README says for Windows.
  systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[test]"
      - run: python -m pytest -n 2 --dist loadgroup -m "not paper_data and not browser and not linux"
