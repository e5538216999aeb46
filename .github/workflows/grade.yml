# Grades the submissions that a push or pull request changed. docs/administrators/ci.md says how to protect it.
name: Grade

on:
  push:
    branches: ["**"]
    paths: ["submissions/**"]
  pull_request:
    paths: ["submissions/**"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      # Written here, since a script in the checkout would be the push's own.
      - name: Take the trusted base
        env:
          BEFORE: ${{ github.event.before }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          trusted="refs/remotes/origin/$DEFAULT_BRANCH"
          if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then
            since=""
          elif [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            since=$(git merge-base "refs/remotes/origin/$GITHUB_BASE_REF" HEAD)
          elif git cat-file -e "${BEFORE:-none}:graders" 2> /dev/null; then
            since=$BEFORE
            if [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ]; then trusted=$BEFORE; fi
          elif [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ]; then
            since=""
            echo "::warning::First or forced push to the default branch: its own graders are used."
          else
            since=$(git merge-base "$trusted" HEAD || true)
          fi
          git worktree add --quiet --detach "$RUNNER_TEMP/trusted" "$trusted"
          echo "SINCE=$since" >> "$GITHUB_ENV"

      # -I keeps Python from importing a venv.py or pip.py that came with the push.
      - name: Install its harness and its libraries
        run: |
          python -I -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/python" -I -m pip install --quiet "$RUNNER_TEMP/trusted"
          "$RUNNER_TEMP/venv/bin/python" -I -m bareme.kit.requirements "$RUNNER_TEMP/trusted" |
            xargs -r "$RUNNER_TEMP/venv/bin/python" -I -m pip install --quiet

      # The reports go outside the checkout, where no push can have left a marks.csv or a cache.
      - name: Grade
        run: |
          mkdir -p submissions
          "$RUNNER_TEMP/venv/bin/python" -I -m bareme grade submissions --github --no-cache \
            --course "$RUNNER_TEMP/trusted" --out "$RUNNER_TEMP/reports" \
            ${SINCE:+--changed-since "$SINCE"}

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: ${{ runner.temp }}/reports/students/*.json
          if-no-files-found: ignore
