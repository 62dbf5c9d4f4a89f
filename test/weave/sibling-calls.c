// Exact tracing nests tail calls as the source does, but a long loop of them takes no more stack
// than a shorter one, on a thread's own stack or on a fiber's.
// RUN: %weft_cc -O2 %s -o %t && %record %t
// RUN: %replay --bare --no-fold --depth 15 | FileCheck %s

#include <stdint.h>
#include <ucontext.h>

#define KEPT __attribute__((noinline))

static volatile uintptr_t depth;
static volatile long sink;
static int grew;

KEPT long measure(void) {
  volatile char here = 0;
  depth = (uintptr_t)&here;
  return here;
}

long odd(long n);
KEPT long even(long n) { return n == 0 ? measure() : odd(n - 1); }
KEPT long odd(long n) { return even(n - 1); }

// The optimiser makes a loop of it.
KEPT long count(long n, long sum) { return n == 0 ? sum : count(n - 1, sum + sink); }

KEPT void compare(void) {
  even(70000);
  const uintptr_t shallow = depth;
  even(200000);
  grew |= depth != shallow;
}

int main(void) {
  sink = count(12, 0);
  compare();
  static char stack[32 << 10];
  ucontext_t home, fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, compare, 0);
  swapcontext(&home, &fiber);
  return grew;
}

// CHECK: main() {
// CHECK-COUNT-12: count() {
// CHECK-NEXT: count(){{$}}
