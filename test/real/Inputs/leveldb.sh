#!/usr/bin/env bash
# leveldb.sh [CMAKE_OPTION...]: builds LevelDB in ./build, and runs its tests dormant and then with a
# ring. Its assertions stay on.
set -euo pipefail

"$(dirname "$0")/../../../scripts/fetch-source" leveldb
export CCACHE_DIR=$PWD/ccache TEST_TMPDIR=$PWD/tmp/
mkdir "$TEST_TMPDIR"

# Every test compiles the same helper. With one module name, ccache does that once.
cmake -S leveldb -B build -G Ninja -DCMAKE_CXX_STANDARD=17 -DCMAKE_CXX_FLAGS=-O2 -DCMAKE_C_FLAGS=-O2 \
  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DWEFT_MODULE=leveldb "$@"
ninja -C build -j2

# This one races with a background compaction, and often fails without Weft too.
export GTEST_FILTER=-DBTest.HiddenValuesAreRemoved
ctest --test-dir build --output-on-failure --no-tests=error
WEFT="trace:ring=256K,dir=\"$PWD/rings\"" ctest --test-dir build --output-on-failure
trace-dump report --format=csv rings | grep -w 'leveldb::DBImpl::~DBImpl'
rm -r rings
