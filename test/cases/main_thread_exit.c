// The main thread ends first. The process must end with its last thread, and flush its output.
// FLAGS: -pthread
// NEEDS: native an emulator has threads of its own
// EXIT: 0
// CALLS: late_step 20000
// CALLS: on_exit_handler 1
// PARENT: late_step worker
// ENDS: main jump 1
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_t main_thread;
static volatile int steps;

__attribute__((noinline)) void late_step(void) { steps++; }

void *worker(void *unused) {
  pthread_join(main_thread, NULL);
  for (int step = 0; step < 20000; step++)
    late_step();
  return NULL;
}

void on_exit_handler(void) { printf("steps %d\n", steps); }

int main(void) {
  atexit(on_exit_handler);
  main_thread = pthread_self();
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  pthread_exit(NULL);
}
