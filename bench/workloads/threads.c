// The same calls on each of several threads, which share nothing. The arguments are the rounds and
// the threads.
#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned leaf(volatile unsigned *value) { return *value * 2654435761u; }

__attribute__((noinline)) unsigned branch(unsigned depth, volatile unsigned *value) {
  *value = depth == 0 ? leaf(value) : branch(depth - 1, value) + branch(depth - 1, value);
  return *value;
}

static void *work(void *rounds) {
  volatile unsigned value = 1;
  for (int round = 0; round < *(int *)rounds; ++round)
    branch(16, &value);
  return NULL;
}

int main(int argc, char **argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 1;
  const int count = argc > 2 ? atoi(argv[2]) : 1;
  pthread_t threads[count];
  for (int index = 0; index < count; ++index)
    pthread_create(&threads[index], NULL, work, &rounds);
  for (int index = 0; index < count; ++index)
    pthread_join(threads[index], NULL);
}
