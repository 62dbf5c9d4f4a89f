// A timer's handler jumps out of a loop of tiny calls, so it often abandons a hook half-way.
// EXIT: 0
// CALLS: on_timer 1000
// CALLS: run_until_timeout 1000
// CALLS: counted_step 100000
// PARENT: counted_step main
// PARENT: run_until_timeout main
// PARENT: after_timeout run_until_timeout
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static sigjmp_buf timeout;
static volatile int sink, timeouts;

void on_timer(int number) { siglongjmp(timeout, 1); }

__attribute__((noinline)) void spin_once(void) { sink++; }

__attribute__((noinline)) void after_timeout(void) { timeouts++; }

__attribute__((noinline)) void counted_step(void) { sink++; }

__attribute__((noinline)) void run_until_timeout(void) {
  if (sigsetjmp(timeout, 1) == 0) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 30}, NULL);
    for (;;)
      spin_once();
  }
  after_timeout();
  sink++;
}

int main(void) {
  signal(SIGALRM, on_timer);
  for (int round = 0; round < 1000; round++) {
    run_until_timeout();
    for (int step = 0; step < 100; step++)
      counted_step();
  }
  printf("timeouts %d\n", timeouts);
}
