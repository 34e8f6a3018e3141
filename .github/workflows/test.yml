# This workflow has been checked with actionlint, but has never been run.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
      - name: Check that every system gets wheels
        run: pip install uv && python .ci/wheels.py

  quick:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.14"}
          - {os: ubuntu-latest, python: "3.15"}
          - {os: macos-latest, python: "3.14"}
          - {os: macos-15-intel, python: "3.13"}
          - {os: windows-latest, python: "3.14"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install -e ".[test]"
      - run: manibench -m method=atlas,lle dataset=digits
      - run: manibench -m method=pca,lle dataset=digits dim=2 hydra/launcher=joblib out=parallel
      - run: manibench --hydra-help
      - run: pytest -n auto @.ci/quick.txt
