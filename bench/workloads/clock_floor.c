// Two bare reads of the cycle counter, a million times a round: what timing one call must cost.
#include <stdlib.h>

static inline void readCounter(void) {
#if defined(__aarch64__)
  unsigned long ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#else
  __builtin_ia32_rdtsc();
#endif
}

int main(int argc, char **argv) {
  for (long left = 1000000L * (argc > 1 ? atoi(argv[1]) : 1); left > 0; --left) {
    readCounter();
    readCounter();
  }
}
