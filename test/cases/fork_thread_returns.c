// A child that was forked by a thread ends when that thread's function returns.
// FLAGS: -pthread
// NEEDS: native an emulator has threads of its own
// EXIT: 0
// CALLS: child_step 1
// PARENT: child_step forker
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void child_step(void) { puts("flushed at the child's exit"); }

void *forker(void *status) {
  if (fork() == 0)
    child_step();
  else
    wait(status);
  return NULL;
}

int main(void) {
  int status = -1;
  pthread_t thread;
  pthread_create(&thread, NULL, forker, &status);
  pthread_join(thread, NULL);
  return status != 0;
}
