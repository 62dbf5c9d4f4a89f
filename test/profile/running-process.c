// `weft profile --pid` works any number of times, and leaves the process as it found it.
// RUN: %fresh && %weft_cc -O2 -g --weft-light %s -o program && env WEFT=control ./program
#include "Inputs/burn.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int requests;
static unsigned short dormantGate;

KEPT void serve(void) { BURN(20); }

static int isArmed(void) { return *(const volatile unsigned short *)serve != dormantGate; }

void *worker(void *unused) {
  for (;; usleep(1000))
    for (; requests > 0; --requests)
      serve();
}

static void request(int count) {
  for (requests = count; requests > 0;)
    usleep(1000);
}

// Returns once the profile has begun.
static pid_t startProfile(const char *file) {
  char process[16];
  snprintf(process, sizeof process, "--pid=%d", getpid());
  const pid_t child = fork();
  if (child == 0)
    execlp("weft", "weft", "profile", "--format=json", "-o", file, process, NULL);
  while (!isArmed())
    usleep(1000);
  return child;
}

static void stopProfile(pid_t child, int signal) {
  kill(child, signal);
  int status = -1;
  while (waitpid(child, &status, 0) != child) {
  }
  assert(status == 0);
}

int main(void) {
  dormantGate = *(const unsigned short *)serve;
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  for (int round = 0; round < 10; ++round) {
    char file[16];
    snprintf(file, sizeof file, "found%d", round);
    const pid_t profiler = startProfile(file);
    request(round == 9 ? 10 : 1);
    stopProfile(profiler, SIGINT);
    while (isArmed())
      request(1);
  }

  // A child is not profiled, and the profile survives the process.
  startProfile("last");
  if (fork() == 0)
    _exit(isArmed());
  int status = -1;
  wait(&status);
  assert(status == 0);
  request(3);
}
// RUN: %{expect} found0 'calls("serve") == 1'
// RUN: %{expect} found9 'calls("serve") == 10' 'own("serve") > 80' 'total("worker") > 80' \
// RUN:   'calls("worker") == 0'
// RUN: until test -s last; do sleep 0.1; done; %{expect} last 'calls("serve") == 3' 'processes == 1'
