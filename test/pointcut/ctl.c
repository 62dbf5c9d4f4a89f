// `weft ctl` sends paths that hold in the process's own folder, and refuses what it cannot send.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc %s -o program && mkdir elsewhere && echo chosen > 'elsewhere/my rules'
// RUN: env WEFT=control ./program 'cd elsewhere && weft ctl $PPID on \"@my\ rules\",dir=traces'
// RUN: trace-dump report elsewhere/traces | FileCheck %s --implicit-check-not='{{ other$}}'
// CHECK: chosen

// RUN: not ./program 'weft ctl $PPID status' 2> errors
// RUN: not env WEFT=control ./program 'weft ctl $PPID off main' 2>> errors
// RUN: not env WEFT=control ./program 'weft ctl $PPID on $(seq -f "f%%060000.0f" 20)' 2>> errors
// RUN: not weft ctl 99999999 status 2>> errors
// RUN: FileCheck %s --check-prefix=BAD < errors
// BAD:      it is not listening; start the woven program with WEFT=control
// BAD-NEXT: `off` takes no pointcut
// BAD-NEXT: longer than 1 MiB; put long lists in a @FILE
// BAD-NEXT: there is no such process

#include <stdlib.h>

static void chosen(void) {}
static void other(void) {}

int main(int count, char **words) {
  const int status = system(words[count - 1]); // NOLINT(bugprone-command-processor)
  chosen();
  other();
  return status != 0;
}
