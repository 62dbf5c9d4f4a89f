#!/usr/bin/env bash
# same-as-plain.sh SOURCE [FLAG...]: the program must succeed and print the same without Weft, dormant,
# and under each aspect. It must have a function `work`, and call it. LAUNCH is a command to run it
# with, and its standard output is a pipe, which must close when it ends.
set -euo pipefail

"$WEFT_CLANG" -O1 -D_GNU_SOURCE "$@" -o plain
weft-cc -O1 -D_GNU_SOURCE "$@" -o woven

run() {
  timeout --signal=KILL 60 bash -o pipefail -c "${LAUNCH-} env WEFT='$2' ./$1 | cat"
}

run plain '' >expected
cat expected
for setting in '' trace:dir=disk trace:dir=ring,ring=256K log:main,to=/dev/null profile:to=/dev/null \
  inject:work,delay=1us,nth=1 control; do
  echo "WEFT=$setting"
  run woven "$setting" >found
  diff expected found
done
for folder in disk ring; do
  trace-dump report --format=json $folder >report.json
  grep -E '"problems": *\[\]' report.json >/dev/null
  grep -w work report.json >/dev/null
done
