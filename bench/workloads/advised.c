// calls.c on one or two threads, with empty hooks: advised ROUNDS THREADS [advise]
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define UNHOOKED __attribute__((no_instrument_function))

static __thread volatile unsigned sink;
static int rounds;

__attribute__((noinline)) unsigned mix(unsigned value) { return value * 2654435761U >> 7; }

__attribute__((noinline)) unsigned walk(unsigned depth) {
  if (depth == 0)
    return mix(sink);
  unsigned sum = walk(depth - 1);
  sum += walk(depth - 1);
  sink = sum;
  return sum + depth;
}

UNHOOKED static void *work(void *unused) {
  for (int round = 0; round < rounds; ++round)
    sink = walk(16);
  return unused;
}

void attach_empty_advice(void) __attribute__((weak));

UNHOOKED int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  rounds = (int)strtol(argv[1], NULL, 10);
  if (argc > 3)
    attach_empty_advice();
  pthread_t second;
  const int is_shared = argv[2][0] == '2' && pthread_create(&second, NULL, work, NULL) == 0;
  work(NULL);
  if (is_shared)
    pthread_join(second, NULL);
  // The calls that each thread made.
  printf("%lld\n", rounds * ((1LL << 17) - 1 + (1LL << 16)));
}
