# The project's own tests.
name: Tests

on:
  push:
    branches: ["**"]
    paths-ignore: ["submissions/**"]
  pull_request:
    paths-ignore: ["submissions/**"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py tests --slow
        if: runner.os == 'Linux'
      # The other tests use numpy, threads or programs, which only Linux runs without --trust.
      - run: >-
          python run.py tests tests/wasm tests/engine/test_confinement.py tests/commands
          tests/course tests/editing tests/exercises tests/importers tests/intake tests/review
        if: runner.os != 'Linux'

  everything:
    name: lint, types, window and browser
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: | # the last one is the default
            3.15
            3.12
      - run: bash .ci/run
