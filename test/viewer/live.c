// A trace that is being written reads as a consistent prefix, with no word of damage.
// RUN: %fresh && %weft_cc -O1 %s -o program -pthread
// RUN: python3 %S/Inputs/read_live.py trace
// RUN: rm *.weft && python3 %S/Inputs/read_live.py trace:ring=512K

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static volatile int sink;
// Work comes in bursts, so that the trace cannot outgrow a slow reader.
static sem_t bursts;

void inner(void) { sink = 1; }

void outer(void) {
  inner();
  inner();
}

void *worker(void *unused) {
  for (;;) {
    sem_wait(&bursts);
    for (int round = 1; round <= 20000; ++round) {
      outer();
      if (round % 1000 == 0)
        usleep(500);
    }
  }
}

int main(void) {
  sem_init(&bursts, 0, 0);
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index)
    pthread_create(&threads[index], NULL, worker, NULL);
  puts("running");
  fflush(stdout);
  while (getchar() != EOF)
    for (int index = 0; index < 3; ++index)
      sem_post(&bursts);
}
