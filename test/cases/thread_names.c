// Threads get their names after their first call, and end or are killed before a buffer fills.
// FLAGS: -pthread
// NEEDS: libraries renaming is seen at once only through an import
// EXIT: 137
// THREAD: by-itself
// THREAD: by-prctl
// THREAD: by-its-parent
// THREAD: killed-main
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

static pthread_barrier_t meeting;

void *name_itself(void *unused) {
  pthread_setname_np(pthread_self(), "by-itself");
  return NULL;
}

void *use_prctl(void *unused) {
  prctl(PR_SET_NAME, "by-prctl");
  return NULL;
}

void *await_name(void *unused) {
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  return NULL;
}

int main(void) {
  pthread_barrier_init(&meeting, NULL, 2);
  pthread_t threads[3];
  pthread_create(&threads[0], NULL, name_itself, NULL);
  pthread_create(&threads[1], NULL, use_prctl, NULL);
  pthread_create(&threads[2], NULL, await_name, NULL);
  pthread_barrier_wait(&meeting);
  pthread_setname_np(threads[2], "by-its-parent");
  pthread_barrier_wait(&meeting);
  for (int index = 0; index < 3; index++)
    pthread_join(threads[index], NULL);
  pthread_setname_np(pthread_self(), "killed-main");
  raise(SIGKILL);
}
