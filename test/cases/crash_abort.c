// A thread aborts after its events have filled many buffers, while the main thread waits.
// FLAGS: -pthread
// EXIT: 134
// CALLS: healthy_step 50000
// PARENT: give_up worker
// ENDS: give_up open 1
// ENDS: main open 1
#include <pthread.h>
#include <stdlib.h>

static volatile int sink;

__attribute__((noinline)) void healthy_step(void) { sink++; }

__attribute__((noinline)) void give_up(void) { abort(); }

void *worker(void *unused) {
  for (int step = 0; step < 50000; step++)
    healthy_step();
  give_up();
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  pthread_join(thread, NULL);
}
