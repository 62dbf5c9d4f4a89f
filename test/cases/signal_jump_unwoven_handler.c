// A handler that is not woven abandons a call at any instruction. The next call of the same
// function must not be taken for that one.
// UNWOVEN: watchdog.c
// EXIT: 0
// CALLS: inside_counted 1000
// PARENT: inside_counted step
// PARENT: step main
#include <stdio.h>

void watchdog_repeat(void (*step)(int), int microseconds);

static volatile int sink;

__attribute__((noinline)) void inside_counted(void) { sink++; }

__attribute__((noinline)) void step(int counted) {
  if (counted)
    inside_counted();
  sink++;
}

int main(void) {
  for (int round = 0; round < 1000; round++) {
    watchdog_repeat(step, 30);
    step(1);
  }
  puts("done");
}
