// The limit on file size that a program sets is for its own files, and the trace goes on.
// EXIT: 0
// CALLS: early_step 1000
// CALLS: late_step 500000
#include <stdio.h>
#include <sys/resource.h>

static volatile int sink;

__attribute__((noinline)) void early_step(void) { sink++; }

__attribute__((noinline)) void late_step(void) { sink++; }

int main(void) {
  for (int step = 0; step < 1000; step++)
    early_step();
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
  for (int step = 0; step < 500000; step++)
    late_step();
  printf("steps %d\n", sink);
}
