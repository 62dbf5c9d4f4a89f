// `min=` drops a short call whose entry ends one buffer and whose exit would start the next.
// RUN: %fresh
// RUN: %weft_cc -O2 %s -o program && env WEFT=trace:min=1s ./program
// RUN: trace-dump replay --bare | FileCheck %s --implicit-check-not=inner --implicit-check-not=outer
// CHECK: mark
#include <weft/marks.h>

static volatile int sink;

__attribute__((noinline)) void inner(void) { sink++; }

__attribute__((noinline)) void outer(void) {
  inner();
  sink++;
}

int main(void) {
  // Marks stay in the trace, so the calls meet every position in a buffer.
  for (int round = 0; round < 30000; ++round) {
    weft_mark("mark");
    outer();
  }
}
