// A server gives up root while its threads record. Every thread must lose it, Weft's too.
// FLAGS: -pthread
// NEEDS: native an emulator has threads of its own
// EXIT: 0
// CALLS: serve_request 400000
// PARENT: serve_request worker
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void serve_request(void) { sink++; }

void *worker(void *unused) {
  for (int request = 0; request < 200000; request++)
    serve_request();
  return NULL;
}

static int threads_of_other_users(void) {
  glob_t tasks;
  int count = glob("/proc/self/task/*/status", 0, NULL, &tasks);
  for (size_t index = 0; index < tasks.gl_pathc; index++) {
    FILE *status = fopen(tasks.gl_pathv[index], "r");
    char line[200];
    for (unsigned user; status && fgets(line, sizeof line, status);)
      count += sscanf(line, "Uid: %u", &user) == 1 && user != getuid();
  }
  return count;
}

int main(void) {
  pthread_t threads[2];
  for (int index = 0; index < 2; index++)
    pthread_create(&threads[index], NULL, worker, NULL);
  // The C library signals every thread even when nothing changes, as for a user who is not root.
  int failures = 0;
  for (int round = 0; round < 10; round++)
    failures += setuid(getuid()) != 0;
  printf("setuid gave %d\n", setuid(65534));
  for (int index = 0; index < 2; index++)
    pthread_join(threads[index], NULL);
  return failures + threads_of_other_users();
}
