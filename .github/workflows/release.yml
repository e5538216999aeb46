# Builds the zips that teachers download. A tag such as v1.2 puts them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: python run.py bundle
      - uses: actions/upload-artifact@v7
        with:
          name: bundles
          path: dist/Bareme-*.zip
          compression-level: 0
          if-no-files-found: error

  # Apart from the build, so that no downloaded code runs with the right to write.
  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: bundles
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes Bareme-*.zip
