name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The SLURM cluster of the tests makes namespaces.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          bash .ci/run

  nextflow:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: nf-core/setup-nextflow@v2
        with:
          version: 25.10.7
      - run: |
          cargo build --locked
          echo "$PWD/target/debug" >>"$GITHUB_PATH"
          pipx install pytest
      - run: pytest tests/workflows -m "nextflow and not slurm and not image"
