// The program uses up its descriptors and forks, and then forbids itself any, as a sandbox does.
// NEEDS: native qemu cannot start a thread in the child of a process that has threads
// EXIT: 0
// CALLS: child_step 20000
// CALLS: sandboxed_step 100000
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void child_step(void) { sink++; }

__attribute__((noinline)) void sandboxed_step(void) { sink++; }

int main(void) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
  int opened = 0;
  while (dup(0) >= 0)
    opened++;
  if (fork() == 0) {
    for (int step = 0; step < 20000; step++)
      child_step();
    return 0;
  }
  wait(NULL);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
  for (int step = 0; step < 100000; step++)
    sandboxed_step();
  printf("opened %d\n", opened);
}
