// Prints its process id once two threads are making calls. They go on until standard input ends.
#include "guest.h"

#include <pthread.h>
#include <unistd.h>

static pthread_barrier_t started;

static void *spin(void *unused) {
  work();
  pthread_barrier_wait(&started);
  for (;;)
    work();
}

int main(void) {
  pthread_barrier_init(&started, NULL, 3);
  for (int index = 0; index < 2; ++index) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, spin, NULL) == 0);
  }
  pthread_barrier_wait(&started);
  printf("%d\n", getpid());
  fflush(stdout);
  getchar();
}
