name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # A test builds the last release from the history.
          fetch-depth: 0
      - name: Install micromamba, for the tools in scripts/tools.txt
        uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      # Some tests start a Docker daemon of their own, which needs root. In CI no test may be skipped.
      - name: Lint and test, with real containers
        run: |
          sudo git config --system --add safe.directory '*'
          sudo env CI=true "PATH=$PATH" ./dev test

  # Hosted Macs have no container engine, and some of the tests' tools are for x86_64 Linux only.
  other:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: ./dev build
      - name: Unit tests
        run: ctest --test-dir build --output-on-failure --no-tests=error --label-regex unit
      - name: Plan a build for this host
        run: build/xlabuild build cpu --dry-run
