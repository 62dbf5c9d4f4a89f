#!/usr/bin/env bash
# same-answer.sh TRACE COMPILER...: reads lines of "POINTCUT = NAME...", and checks that every user of
# the pointcut selects the functions with those unqualified names. ./whole and ./light are woven.
set -euo pipefail
trace=$1
shift

plain() { sed 's/.*:://' | sort | xargs; }
names() { python3 -c 'import json, sys; print("\n".join(row["name"] for row in json.load(sys.stdin)[sys.argv[1]]))' "$1" | plain; }
expect() { [[ $2 == "$wanted" ]] || { echo "$pointcut, $1: wanted $wanted, got $2"; exit 1; }; }

checked=0
while read -r line; do
  pointcut=${line% = *}
  wanted=$(tr ' ' '\n' <<<"${line#* = }" | plain)
  expect listing "$(weft sites --format=json whole "$pointcut" | names sites)"
  expect light "$(weft sites --format=json light "$pointcut" | names sites)"
  expect viewing "$(trace-dump report --format=json -f "$pointcut" "$trace" | names functions)"
  rm -rf run && WEFT="trace:dir=run,$pointcut" ./whole >/dev/null
  expect running "$(trace-dump report --format=json run | names functions)"
  "$@" "--weft-scope=$pointcut" -o part
  expect compiling "$(weft sites --format=json part | names sites)"
  checked=$((checked + 1))
done
((checked > 0))
