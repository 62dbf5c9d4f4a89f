#!/usr/bin/env bash
# attach.sh POINTCUT FUNCTION PROGRAM...: starts the program dormant, traces it into ./live until
# FUNCTION shows there, and then kills it.
set -euo pipefail
pointcut=$1 function=$2
shift 2

WEFT=control "$@" >/dev/null 2>&1 <&0 &
program=$!
trap 'kill -KILL $program; wait $program || true' EXIT

# Tries for as long as the program lives.
retry() {
  until "$@" >/dev/null 2>&1; do
    kill -0 $program
    sleep 0.1
  done
}

was_called() {
  trace-dump report --format=csv "$(weft ctl $program snapshot)" | grep -wF "$function"
}

retry weft ctl $program status
weft ctl $program status
weft ctl $program on "$pointcut,ring=1M,dir=live"
retry was_called
weft ctl $program off
