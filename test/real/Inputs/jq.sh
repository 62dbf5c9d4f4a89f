#!/usr/bin/env bash
# jq.sh [FLAG...]: builds jq in ./jq with weft-cc, and runs its tests dormant and then with a ring.
set -euo pipefail

"$(dirname "$0")/fetch.sh" jq
cd jq
autoreconf --force --install
./configure CC=weft-cc CFLAGS="-O2 -g $*" --disable-{maintainer-mode,docs,valgrind,static}
make --jobs=2

# `make check` leaves out the last three. Without rake, mantest would pass with nothing to test.
(cd docs && rake mantests) | grep -c .
tests=$(echo tests/{man,jq,onig,sh,optional,base64,utf8}test)
VERBOSE=1 make check TESTS="$tests"
VERBOSE=1 WEFT="trace:ring=256K,dir=\"$PWD/rings\"" make check TESTS="$tests"
trace-dump report --format=csv rings | grep -w jq_testsuite
rm -r rings
