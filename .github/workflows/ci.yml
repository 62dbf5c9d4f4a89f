name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test-and-package:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests trace processes and make namespaces.
      options: --init --cap-add=SYS_PTRACE --cap-add=SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    defaults:
      run:
        shell: bash
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Build, test and lint
        run: git config --global --add safe.directory "$PWD" && .ci/run
      - name: Build the archive
        run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: weft-linux-x86_64
          path: build/package/weft-*.tar.gz
          if-no-files-found: error
