// Makes a million calls.
#include <stdio.h>

static volatile int steps;

__attribute__((noinline)) void step(void) { steps++; }

int main(void) {
  for (int round = 0; round < 1000000; round++)
    step();
  printf("%d steps\n", steps);
  return 0;
}
