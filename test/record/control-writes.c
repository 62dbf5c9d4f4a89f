// `weft ctl` does not cut short a write that is waiting for its reader.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc %s -o program
// RUN: env WEFT=control ./program | (read pid; sleep 0.2; not weft ctl $pid status; wc -c) 2>&1 | FileCheck %s

// CHECK: waiting to write
// CHECK: 200000
#include <stdio.h>
#include <unistd.h>

int main(void) {
  static char bytes[200000];
  dprintf(STDOUT_FILENO, "%d\n", getpid());
  return write(STDOUT_FILENO, bytes, sizeof bytes) != sizeof bytes;
}
