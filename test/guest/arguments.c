// Arguments can be secrets, so no file holds them unless values= or argv=on asks for that.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc %s -o login
// RUN: for options in dir=none dir=none,ring=256K dir=none,argv=off; do \
// RUN:   env WEFT=trace:$options ./login --password=opensesame || exit 1; \
// RUN:   env WEFT=trace:$options not --crash ./login --password=opensesame crash || exit 1; \
// RUN: done
// RUN: trace-dump report none | grep -w main && not grep -r opensesame none
//
// RUN: env WEFT=trace:dir=argv,argv=on ./login --password=opensesame
// RUN: env WEFT=trace:dir=values,values=main ./login --password=opensesame
// RUN: trace-dump info argv | grep opensesame && trace-dump info values | grep opensesame
#include <signal.h>

int main(int argc, char **argv) { return argc > 2 ? raise(SIGKILL) : 0; }
