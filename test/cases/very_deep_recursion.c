// Recursion goes 100,000 frames deep, which fits in the usual 8 MiB of stack without Weft.
// NEEDS: native an emulated stack cannot grow
// NEEDS: trampoline a light function's frame holds room for its hooks, even when dormant
// EXIT: 0
// CALLS: descend 100000
// PARENT: at_bottom descend
// PARENT: after_return main
#include <stdio.h>
#include <sys/resource.h>

static volatile int sink;

__attribute__((noinline)) void at_bottom(void) { sink++; }

__attribute__((noinline)) void descend(int depth) {
  if (depth > 1)
    descend(depth - 1);
  else
    at_bottom();
  sink++;
}

__attribute__((noinline)) void after_return(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  printf("steps %d, limit %lu\n", sink, (unsigned long)limit.rlim_cur);
}

int main(void) {
  descend(100000);
  after_return();
  return 0;
}
