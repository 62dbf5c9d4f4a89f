// `sample` leaves a program's own timers, sleeps and signal waits alone.
// REQUIRES: llvm22
// RUN: %weft_cc -O2 -g %s -o %t && env WEFT=sample:format=folded %t 2>&1 | FileCheck %s
// CHECK: undisturbed
// CHECK: burn
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { PeriodMicroseconds = 20000, Periods = 10 };

static volatile sig_atomic_t ticks;
static atomic_bool finished;

static void tick(int number) { ++ticks; }

static long threadMicroseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void burn(long microseconds) {
  for (const long start = threadMicroseconds(); threadMicroseconds() - start < microseconds;) {
    errno = EDOM;
    for (volatile int round = 0; round < 100000; ++round)
      assert(*(volatile int *)&errno == EDOM);
  }
}

static void *sleepOften(void *unused) {
  while (!finished)
    assert(usleep(500) == 0);
  return NULL;
}

static void *waitForSignals(void *unused) {
  burn(30000);
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  assert(sigtimedwait(&urgent, NULL, &(struct timespec){0}) < 0);
  return NULL;
}

static pthread_t startWithMask(void *(*run)(void *), const sigset_t *mask) {
  sigset_t previous;
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, mask, &previous);
  pthread_create(&thread, NULL, run, NULL);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return thread;
}

int main(void) {
  struct itimerval timer;
  getitimer(ITIMER_PROF, &timer);
  assert(timer.it_interval.tv_usec == 0 && signal(SIGPROF, tick) == SIG_DFL);

  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGPROF);
  const pthread_t sleeper = startWithMask(sleepOften, &mask);
  timer = (struct itimerval){{0, PeriodMicroseconds}, {0, PeriodMicroseconds}};
  setitimer(ITIMER_PROF, &timer, NULL);
  // The kernel charges this timer by the tick, so on a busy machine it may run slow.
  const clock_t start = clock();
  while (ticks < Periods)
    burn(1000);
  assert(clock() - start > Periods * PeriodMicroseconds / 2);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);

  sigfillset(&mask);
  pthread_join(startWithMask(waitForSignals, &mask), NULL);
  finished = 1;
  pthread_join(sleeper, NULL);
  fputs("undisturbed\n", stderr);
}
