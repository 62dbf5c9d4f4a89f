// A program that locks all its memory still fits in the usual limit of 8 MiB. In a user namespace
// even root has that limit.
// REQUIRES: llvm22, user-namespaces, locked-memory
// RUN: %fresh && env LAUNCH='prlimit --memlock=8388608 unshare --user' %S/Inputs/same-as-plain.sh %s
#include "Inputs/guest.h"

#include <pthread.h>
#include <sys/mman.h>

enum { Threads = 8 };

static pthread_barrier_t all_exist;

static void *wait_for_all(void *unused) {
  pthread_barrier_wait(&all_exist);
  return NULL;
}

int main(void) {
  EXPECT(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  work();
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 << 10);
  pthread_barrier_init(&all_exist, NULL, Threads);
  pthread_t threads[Threads];
  for (int index = 0; index < Threads; ++index)
    EXPECT(pthread_create(&threads[index], &small, wait_for_all, NULL) == 0);
  for (int index = 0; index < Threads; ++index)
    pthread_join(threads[index], NULL);
}
