// A nested call on one thread calls exit while other threads are busy or asleep.
// FLAGS: -pthread
// EXIT: 3
// CALLS: counted_step 30000
// CALLS: on_exit_handler 1
// PARENT: on_exit_handler quit
// PARENT: quit main
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t counted;
static volatile int sink;

__attribute__((noinline)) void counted_step(void) { sink++; }

__attribute__((noinline)) void endless_step(void) { sink++; }

void *worker(void *sleeps) {
  for (int step = 0; step < 10000; step++)
    counted_step();
  pthread_barrier_wait(&counted);
  for (;; sleeps ? pause() : usleep(1))
    for (int step = 0; step < 1000; step++)
      endless_step();
}

void on_exit_handler(void) { puts("leaving"); }

__attribute__((noinline)) void quit(void) { exit(3); }

int main(void) {
  atexit(on_exit_handler);
  pthread_barrier_init(&counted, NULL, 4);
  for (int index = 0; index < 3; index++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, index == 0 ? &counted : NULL);
  }
  pthread_barrier_wait(&counted);
  quit();
}
