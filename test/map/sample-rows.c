// A report on stderr fits a screen, and one in a file lists every function.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc --weft-light -O1 %s -o program
// RUN: env WEFT=sample:burn* ./program 2>&1 | FileCheck %s
// CHECK:          self ms inlined function
// CHECK-COUNT-20: {{% (burn[0-9]+|.not selected.)$}}
// CHECK-NEXT:     % {{\[[0-9]+}} more; to=FILE lists them all]
// RUN: env WEFT=sample:burn*,to=report ./program && test $(grep -c burn report) -gt 20
#include <time.h>

// Several ticks of the slowest kernel clock.
enum { Turn = CLOCKS_PER_SEC / 40 };

static volatile unsigned sink;

#define BURN(n)                                                                                    \
  __attribute__((constructor)) void burn##n(void) {                                                \
    for (const clock_t start = clock(); clock() - start < Turn;)                                   \
      for (int round = 0; round < 100000; ++round)                                                 \
        sink = n;                                                                                  \
  }
#define FIVE(n) BURN(n##0) BURN(n##1) BURN(n##2) BURN(n##3) BURN(n##4)
FIVE(1);
FIVE(2);
FIVE(3);
FIVE(4);
FIVE(5);
FIVE(6);

int main(void) {}
