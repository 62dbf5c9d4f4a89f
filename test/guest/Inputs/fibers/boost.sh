#!/usr/bin/env bash
# boost.sh [FLAG...]: checks Boost.Context's fibers with a scheduler that is woven, and one that is not.
set -euo pipefail
here=$(dirname "$0")
scheduler=(-O1 -DBOOST "$here/scheduler.cpp" "$@" -lboost_context)

weft-c++ -O1 -w -c "$here/colours.cpp"
weft-c++ colours.o "${scheduler[@]}" -o woven
"${WEFT_CLANG/clang/clang++}" -shared -fPIC "${scheduler[@]}" -o scheduler.so
weft-c++ colours.o "$PWD/scheduler.so" -o unwoven
python3 "$here/check.py" ./woven ./unwoven
