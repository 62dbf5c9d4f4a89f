// Counts are exact with threads that come and go, signals, children and libraries.
// RUN: %fresh && echo 'int plugged(int number) { return number + 1; }' > plugin.c
// DEFINE: %{exact} = 'calls("leaf") == 60 * 50000 + 3 * 1000 + calls("onAlarm")' \
// DEFINE:   "calls('onAlarm') == $(cat alarms)" 'calls("plugged") == 30' 'calls("variadic") == 7' \
// DEFINE:   'calls("work") == 60' 'calls("main") == 1' 'processes == 4'
// RUN: for flags in '' --weft-light '--weft-light --weft-gate=branch'; do \
// RUN:   %weft_cc -O2 $flags -D_GNU_SOURCE %s -o program && \
// RUN:   %weft_cc -O2 $flags -shared -fPIC plugin.c -o plugin.so && \
// RUN:   weft profile --format=json -o found ./program > alarms && %{expect} found %{exact} || exit; \
// RUN: done

// So they are beside other advice, and another profile.
// RUN: env 'WEFT=trace:ring=256K;profile:leaf,to=other' weft profile --format=json -o found ./program > alarms
// RUN: %{expect} found %{exact} && test $(grep -c ' 1000 .* leaf$' other) = 3
// LINT-FLAGS: -D_GNU_SOURCE
#include "Inputs/burn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int alarms;

KEPT void leaf(void) { sink = 1; }
KEPT void variadic(int first, ...) { sink = first; }

void onAlarm(int number) {
  __atomic_add_fetch(&alarms, 1, __ATOMIC_RELAXED);
  leaf();
}

KEPT void *work(void *unused) {
  for (int round = 0; round < 50000; ++round)
    leaf();
  return unused;
}

static void useThreads(void) {
  signal(SIGALRM, onAlarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  for (int round = 0; round < 20; ++round) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, work, NULL);
    pthread_create(&threads[1], NULL, work, NULL);
    work(NULL);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
  }
  signal(SIGALRM, SIG_IGN);
}

int main(void) {
  useThreads();
  for (int kind = 0; kind < 3; ++kind)
    if ((kind == 0 ? fork() : kind == 1 ? _Fork() : syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) == 0) {
      for (int round = 0; round < 1000; ++round)
        leaf();
      _exit(0);
    }
  while (wait(NULL) > 0) {
  }
  for (int load = 0; load < 3; ++load) {
    void *const library = dlopen("./plugin.so", RTLD_NOW);
    for (int round = 0; round < 10; ++round)
      ((int (*)(int))dlsym(library, "plugged"))(round);
    dlclose(library);
  }
  for (int round = 0; round < 7; ++round)
    variadic(round, 1.5);
  printf("%d\n", alarms);
}
