// Floating-point flags, the rounding mode and traps are the program's alone, from start to fork.
// FLAGS: -lm -frounding-math -ffp-exception-behavior=strict
// EXIT: 0
// CALLS: halve 20000+
// CALLS: halve_extended 20000+
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile double two = 2;

__attribute__((noinline)) double halve(double value) { return value / two; }

__attribute__((noinline)) long double halve_extended(long double value) { return value / two; }

// The arithmetic is exact, so it raises nothing.
static void work(const char *when) {
  int wrong = 0;
  for (int value = 0; value < 10000; value++)
    wrong += (halve(2 * value) != value) + (halve_extended(2 * value) != value);
  printf("%s: wrong %d, flags %#x, rounding %#x\n", when, wrong, fetestexcept(FE_ALL_EXCEPT),
         fegetround());
  fflush(stdout);
}

int main(void) {
  work("at the start");
  fesetround(FE_UPWARD);
  feraiseexcept(FE_DIVBYZERO);
  work("with a flag raised");
  // Most other CPUs have no traps, and musl cannot turn them on.
#if (defined(__x86_64__) || defined(__i386__)) && defined(__GLIBC__)
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const pid_t child = fork();
  int status = 0;
  wait(&status);
  work(child ? "with traps" : "with traps, in a child");
  return status != 0;
#endif
}
