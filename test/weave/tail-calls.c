// Tail calls that the optimiser made keep to constant stack in armed light code, and short chains
// of them still show who called whom.
// RUN: %weft_cc -O2 --weft-light %s -o %t && %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s
// RUN: %record WEFT=trace:dir=%trace,under=main %t
// RUN: %record WEFT=trace:dir=%trace,clock=adaptive %t
// RUN: %weft_cc -O2 --weft-light --weft-gate=branch %s -o %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s
//
// This flag claims the function's entry, so the hooks go in the body as on any other CPU.
// RUN: %weft_cc -O2 --weft-light -fpatchable-function-entry=1 %s -o %t && %t && %record %t

#include <stdint.h>

#define KEPT __attribute__((noinline))

static volatile uintptr_t depth;
static volatile long sink;

KEPT void last(void) { sink = 1; }
KEPT void middle(void) { last(); }
KEPT void start(void) { middle(); }

KEPT long measure(void) {
  volatile char here = 0;
  depth = (uintptr_t)&here;
  return here;
}

// The last four arguments are on the stack on x86-64, and two of them on AArch64.
#define PARAMETERS long n, long b, long c, long d, long e, long f, long g, long h, long i, long j
long odd(PARAMETERS);

KEPT long even(PARAMETERS) {
  return n == 0 ? measure() + b * (j - i) : odd(n - 1, b + 1, c, d, e, f, g, h, i, j);
}

KEPT long odd(PARAMETERS) { return even(n - 1, b, c, d, e, f, g, h, i, j); }

int main(void) {
  start();
  const long z = sink;
  even(100, z, z, z, z, z, z, z, z, z);
  const uintptr_t shallow = depth;
  const long result = even(4000, 0, z, z, z, z, z, z, z, 3);
  return result != 4000 || depth != shallow;
}

// CHECK:      main() {
// CHECK-NEXT:   start() {
// CHECK-NEXT:     middle() {
// CHECK-NEXT:       last()
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   even() {
