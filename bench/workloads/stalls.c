// Millions of brief calls, of which a few stall for 2 ms: in turn a leaf that sleeps, a leaf that
// spins, and a caller that spins between two calls. Each stall prints its function's name.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STALL_NS = 2000000, PERIOD = 50021 };
static volatile unsigned sink;

__attribute__((always_inline, no_instrument_function)) static inline void spin(void) {
  struct timespec start;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &start);
  do
    clock_gettime(CLOCK_MONOTONIC, &now);
  while ((now.tv_sec - start.tv_sec) * 1000000000L + now.tv_nsec - start.tv_nsec < STALL_NS);
}

__attribute__((noinline)) void sleeper(int stalls) {
  if (stalls && puts("sleeper"))
    nanosleep(&(struct timespec){.tv_nsec = STALL_NS}, NULL);
  sink++;
}

__attribute__((noinline)) void spinner(int stalls) {
  if (stalls && puts("spinner"))
    spin();
  sink++;
}

__attribute__((noinline)) void caller(int turn) {
  sleeper(turn == 1);
  if (turn == 2 && puts("caller"))
    spin();
  spinner(turn == 3);
  sink++;
}

int main(int argc, char **argv) {
  const long calls = (long)PERIOD * (argc > 1 ? atoi(argv[1]) : 1);
  for (long call = 1; call <= calls; ++call)
    caller(call % PERIOD == 0 ? (int)(call / PERIOD % 3) + 1 : 0);
}
