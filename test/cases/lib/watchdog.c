// Companion library: repeats a step until a timer's handler jumps out of it.
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static sigjmp_buf timeout;

static void on_timer(int number) { siglongjmp(timeout, 1); }

void watchdog_repeat(void (*step)(int), int microseconds) {
  signal(SIGALRM, on_timer);
  if (sigsetjmp(timeout, 1) != 0)
    return;
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
  for (;;)
    step(0);
}
