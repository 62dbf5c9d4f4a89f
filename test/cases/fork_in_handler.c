// A handler forks in the middle of a hook, and both processes return to finish it.
// NEEDS: native qemu cannot start a thread in the child of a process that has threads
// EXIT: 0
// CALLS: on_timer 40
// CALLS: child_step 400000
// CALLS: parent_step 40
// PARENT: child_step main
// PARENT: parent_step main
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child;
static volatile int sink;

void on_timer(int number) { child = fork(); }

__attribute__((noinline)) void spin_once(void) { sink++; }

__attribute__((noinline)) void child_step(void) { sink++; }

__attribute__((noinline)) int parent_step(void) {
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

int main(void) {
  signal(SIGALRM, on_timer);
  int failures = 0;
  for (int round = 0; round < 40; round++) {
    child = -1;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
    while (child < 0)
      spin_once();
    if (child == 0) {
      for (int step = 0; step < 10000; step++)
        child_step();
      _exit(0);
    }
    failures += parent_step() != 0;
  }
  printf("failures %d\n", failures);
}
