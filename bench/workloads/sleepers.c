// sleepers THREADS CALLS: each thread makes its calls and sleeps. Prints the KiB then in use: the
// resident memory of private mappings, and the whole size of shared ones.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t asleep;
static int calls;
static volatile int sink;

__attribute__((noinline)) void step(void) { sink = 1; }

void *sleeper(void *unused) {
  for (int call = 0; call < calls; call++)
    step();
  pthread_barrier_wait(&asleep);
  pause();
  return NULL;
}

static long kib_in_use(void) {
  FILE *mappings = fopen("/proc/self/smaps", "r");
  long total = 0, kib;
  char line[4400], sharing = 'p';
  while (fgets(line, sizeof line, mappings)) {
    sscanf(line, "%*x-%*x %*3c%c", &sharing);
    if (sscanf(line, sharing == 's' ? "Size: %ld" : "Rss: %ld", &kib) == 1)
      total += kib;
  }
  return total;
}

int main(int argc, char **argv) {
  const int threads = atoi(argv[1]);
  calls = atoi(argv[2]);
  pthread_barrier_init(&asleep, NULL, threads + 1);
  for (int index = 0; index < threads; index++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, sleeper, NULL) != 0)
      return 1;
  }
  pthread_barrier_wait(&asleep);
  printf("%ld\n", kib_in_use());
}
