// Endless recursion overflows the stack, and a handler on another stack recovers from it.
// EXIT: 0
// CALLS: on_overflow 2
// CALLS: after_overflow 2
// PARENT: after_overflow main
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf recovery;
static volatile int forever = 1;

void on_overflow(int number) { siglongjmp(recovery, 1); }

__attribute__((noinline)) void descend(void) {
  volatile char room[1000];
  room[forever] = 0;
  if (forever)
    descend();
  room[forever] = 1;
}

__attribute__((noinline)) void after_overflow(void) { puts("recovered"); }

int main(void) {
  static char stack[65536];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_overflow, .sa_flags = SA_ONSTACK}, NULL);
  for (volatile int round = 0; round < 2; round++) {
    if (sigsetjmp(recovery, 1) == 0)
      descend();
    after_overflow();
  }
}
