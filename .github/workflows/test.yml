# The tests that need no model, on the systems that most people use. A test whose program is missing is skipped by name.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # Some tests open what earlier releases stored.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Without bubblewrap, as on a stock Ubuntu.
      - name: Install the shells and tmux
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y fish tmux zsh
      # bash stays the system's 3.2, and the tools stay BSD's.
      - name: Install fish and tmux
        if: runner.os == 'macOS'
        run: brew install fish tmux
      - name: Install the packages and build
        run: node scripts/ready.mjs
      - run: npm run lint
      - run: npm test
      - run: npm run test:slow
