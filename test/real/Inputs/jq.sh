#!/usr/bin/env bash
# jq.sh [FLAG...]: builds jq in ./jq with weft-cc, and runs its tests dormant and then with a ring.
set -euo pipefail

run_tests() {
  VERBOSE=1 make check
  for test in optional base64 utf8; do
    NO_VALGRIND=1 sh "tests/${test}test"
  done
}

"$(dirname "$0")/../../../scripts/fetch-source" jq
cd jq
autoreconf --force --install
# jq looks for strptime without declaring it, which any Clang since 16 refuses.
./configure CC=weft-cc CFLAGS="-O2 -g -Wno-implicit-function-declaration $*" \
  --disable-{maintainer-mode,docs,valgrind,static}
make --jobs=2

# Without rake, the manual's tests would pass with nothing to test.
(cd docs && rake mantests) | grep -c .
run_tests
WEFT="trace:ring=256K,dir=\"$PWD/rings\"" run_tests
trace-dump report --format=csv rings | grep -w jq_testsuite
rm -r rings
