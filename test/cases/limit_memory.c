// No more memory can be mapped, and the program goes on with what it has.
// NEEDS: native an emulator ignores this limit
// EXIT: 0
// CALLS: early_step 1000
// CALLS: late_step 500000
#include <stdio.h>
#include <sys/resource.h>

static volatile int sink;

__attribute__((noinline)) void early_step(void) { sink++; }

__attribute__((noinline)) void late_step(void) { sink++; }

int main(void) {
  puts("starting");
  for (int step = 0; step < 1000; step++)
    early_step();
  setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
  for (int step = 0; step < 500000; step++)
    late_step();
  printf("steps %d\n", sink);
}
