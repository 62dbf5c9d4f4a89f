// Timer signals arrive at arbitrary instructions of a loop that makes tiny calls.
// FLAGS: -lrt
// EXIT: 0
// CALLS: on_timer 100
// CALLS: count_tick 100
// CALLS: after_ticks 1
// PARENT: count_tick on_timer
// PARENT: after_ticks main
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { TICKS = 100 };
static const struct itimerspec one_shot = {.it_value = {.tv_nsec = 100000}};
static timer_t timer;
static volatile sig_atomic_t ticks, sink;
static volatile unsigned long spins;

__attribute__((noinline)) void count_tick(void) { ticks++; }

__attribute__((noinline)) void on_timer(int number) {
  count_tick();
  if (ticks < TICKS)
    timer_settime(timer, 0, &one_shot, NULL);
  sink = number;
}

// Called a varying number of times, so it has no CALLS line.
__attribute__((noinline)) void spin_once(void) { spins++; }

__attribute__((noinline)) void after_ticks(void) { sink = 0; }

int main(void) {
  struct sigaction action = {.sa_handler = on_timer};
  if (sigaction(SIGALRM, &action, NULL) != 0 || timer_create(CLOCK_MONOTONIC, NULL, &timer) != 0 ||
      timer_settime(timer, 0, &one_shot, NULL) != 0)
    return 2;
  unsigned long loops = 0;
  for (; ticks < TICKS; loops++)
    spin_once();
  after_ticks();
  printf("ticks %d\n", ticks);
  return ticks != TICKS || loops != spins;
}
