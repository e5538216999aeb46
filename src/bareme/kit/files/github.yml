# Runs the public checks on every push. This is feedback: the mark comes from the teacher's run.
name: Check

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Check
        shell: bash
        run: python -I check.py --github
      - name: Write the report
        if: ${{ !cancelled() }}
        shell: bash
        run: python -I check.py --json --min-score 0 > "$RUNNER_TEMP/report.json"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: ${{ runner.temp }}/report.json
