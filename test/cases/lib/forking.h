// Forks from one thread while others make calls and allocate.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int steps, done;

__attribute__((noinline)) void child_step(void) { steps++; }

__attribute__((noinline)) void busy_step(void) {
  void *volatile block = malloc(100);
  free(block);
}

void *busy(void *unused) {
  for (; !done; usleep(200))
    for (int step = 0; step < 500; step++)
      busy_step();
  return NULL;
}

__attribute__((noinline)) int run_child(void) {
  const pid_t child = fork();
  if (child == 0) {
    for (int step = 0; step < 5000; step++)
      child_step();
    _exit(7);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

void *forker(void *unused) {
  for (int round = 0; round < 10; round++)
    printf("status %#x\n", run_child());
  return NULL;
}

static void fork_among_threads(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; index++)
    pthread_create(&threads[index], NULL, index < 2 ? busy : forker, NULL);
  pthread_join(threads[2], NULL);
  done = 1;
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}
