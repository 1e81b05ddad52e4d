name: test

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
  hosted:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        node: [20, 24, 26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # The formatter and the fixtures expect the line endings that were committed.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - name: Put a current Bash ahead of macOS's 3.2
        if: runner.os == 'macOS'
        run: brew install bash
      - run: npm run setup
      - run: node scripts/test/run.js

  rhel8:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: almalinux:8
      # The sudo tests make their users in a private mount namespace. --init reaps orphans.
      options: --init --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    steps:
      - run: dnf install -y diffutils findutils git procps-ng python3 shadow-utils sudo tar util-linux
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run setup
      - run: node scripts/test/run.js
