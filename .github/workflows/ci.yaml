name: CI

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
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # .ci/run expects Debian and root, and its tests start containers of their own.
    container:
      image: node:26-bookworm
      options: --privileged --init --volume /tmp
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install what .ci/run takes for granted
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends default-jdk-headless maven python3-venv
          git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
