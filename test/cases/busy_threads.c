// Sixty-four threads record at once, faster than the writer can keep up.
// FLAGS: -pthread
// EXIT: 0
// CALLS: worker 64
// CALLS: busy_step 3200000
// PARENT: busy_step worker
#include <pthread.h>

enum { THREADS = 64 };
static pthread_barrier_t start;

__attribute__((noinline)) void busy_step(volatile int *count) { ++*count; }

void *worker(void *unused) {
  volatile int count = 0;
  pthread_barrier_wait(&start);
  while (count < 50000)
    busy_step(&count);
  return NULL;
}

int main(void) {
  pthread_barrier_init(&start, NULL, THREADS);
  pthread_t threads[THREADS];
  for (int index = 0; index < THREADS; index++)
    pthread_create(&threads[index], NULL, worker, NULL);
  for (int index = 0; index < THREADS; index++)
    pthread_join(threads[index], NULL);
}
