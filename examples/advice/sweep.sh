#!/bin/sh
# Fails each allocation of a program in turn, and shows how the program ends each time.
# usage: sweep.sh PROGRAM [ARGUMENT...], for a program built with --weft-calls=malloc

# A run in which no call fails counts them.
calls=$(WEFT=inject:malloc,return=null,chance=0,seed=1 "$@" 2>&1 >/dev/null |
  sed -n 's/^weft: inject: 0 faults injected in \([0-9]*\) .*/\1/p' | tail -n 1)
if [ "${calls:-0}" = 0 ]; then
  echo "$1 made no calls to malloc that Weft could see; build it with --weft-calls=malloc" >&2
  exit 2
fi

crashes=0
for nth in $(seq "$calls"); do
  { WEFT="inject:malloc,return=null,errno=ENOMEM,nth=$nth" "$@"; } >/dev/null 2>&1
  status=$?
  if [ "$status" -gt 128 ]; then
    echo "allocation $nth: killed by SIG$(kill -l "$status")"
    crashes=$((crashes + 1))
  else
    echo "allocation $nth: exit $status"
  fi
done
echo "$crashes of $calls runs crashed"
[ "$crashes" = 0 ]
