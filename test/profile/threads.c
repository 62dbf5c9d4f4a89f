// Every thread is sampled, even if it is short, blocks all signals or runs no woven code, and after
// another has been cancelled. No wait ends early, and exec is not disturbed.
// RUN: %fresh && %weft_cc -O2 --weft-light --weft-scope=main %s -o program
// RUN: weft profile --format=json -o found ./program
// RUN: %{expect} found 'own("blocking") > 15' 'own("brief") > 5' \
// RUN:   'own("inHandler") > 5' 'total("main") >= own("inHandler")' 'calls("blocking") is None'
// RUN: weft profile -o found ./program 100
#include "Inputs/burn.h"

#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_bool finished;

void *idle(void *unused) {
  pause();
  return unused;
}

void *waitOften(void *unused) {
  while (!finished)
    assert(usleep(100) == 0 && poll(NULL, 0, 0) == 0);
  return unused;
}

void *blocking(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  BURN(200);
  assert(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
  return unused;
}

void *brief(void *unused) {
  BURN(1);
  return unused;
}

void inHandler(int number) { BURN(100); }

static pthread_t start(void *(*run)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, run, NULL);
  return thread;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    char left[16];
    snprintf(left, sizeof left, "%d", atoi(argv[1]) - 1);
    return *argv[1] != '0' && execl(argv[0], argv[0], left, NULL);
  }
  const pthread_t cancelled = start(idle);
  pthread_cancel(cancelled);
  pthread_join(cancelled, NULL);
  const pthread_t waiter = start(waitOften);
  pthread_join(start(blocking), NULL);
  finished = 1;
  pthread_join(waiter, NULL);
  for (int count = 0; count < 300; ++count)
    pthread_join(start(brief), NULL);
  signal(SIGUSR1, inHandler);
  raise(SIGUSR1);
  sink = 0;
}
