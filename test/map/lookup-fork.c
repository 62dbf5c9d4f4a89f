// A child can look addresses up although another thread of its parent was doing so, and fork does not
// wait for the code map: that would deadlock with a library that holds its own lock across fork.
// REQUIRES: llvm22
// RUN: %weft_cc -O1 -g -pthread %s -o %t && timeout 60 %t
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/code.h>

static pthread_mutex_t libraryLock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool isOver;

static void lock(void) { pthread_mutex_lock(&libraryLock); }
static void unlock(void) { pthread_mutex_unlock(&libraryLock); }

static bool findsItself(void) {
  weft_code_frame frame;
  return weft_code_lookup((uintptr_t)findsItself, &frame, 1, NULL) != 0 &&
         strcmp(frame.function->name, "findsItself") == 0;
}

static void *keepLooking(void *locks) {
  while (!isOver) {
    if (locks)
      lock();
    assert(findsItself());
    if (locks) {
      unlock();
      usleep(10);
    }
  }
  return NULL;
}

int main(void) {
  pthread_atfork(lock, unlock, unlock);
  assert(findsItself());
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, keepLooking, NULL);
  pthread_create(&threads[1], NULL, keepLooking, &libraryLock);
  for (int round = 0; round < 100; ++round) {
    if (fork() == 0)
      _exit(!findsItself());
    int status;
    assert(wait(&status) > 0 && status == 0);
  }
  isOver = 1;
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}
