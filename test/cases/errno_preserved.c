// errno must survive function entry and exit, even when no file descriptor can be opened.
// FLAGS: -pthread
// EXIT: 0
// CALLS: worker 1
// CALLS: set_error 10000
// CALLS: read_error 10000
// PARENT: set_error worker
// PARENT: read_error worker
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

static volatile int sink, wrong;

__attribute__((noinline)) void set_error(int code) {
  sink++;
  errno = code;
}
__attribute__((noinline)) int read_error(void) {
  sink++;
  return errno;
}

__attribute__((noinline)) void *worker(void *unused) {
  for (int i = 0; i < 10000; i++) {
    int code = i % 2 ? EDOM : ERANGE;
    set_error(code);
    wrong += *(volatile int *)&errno != code;
    wrong += read_error() != code;
  }
  return unused;
}

int main(void) {
  struct rlimit usual, none;
  pthread_t thread;
  if (getrlimit(RLIMIT_NOFILE, &usual) != 0)
    return 2;
  none = (struct rlimit){.rlim_cur = 3, .rlim_max = usual.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &none) != 0)
    return 3;
  if (pthread_create(&thread, NULL, worker, NULL) != 0)
    return 4;
  pthread_join(thread, NULL);
  setrlimit(RLIMIT_NOFILE, &usual);
  printf("wrong %d\n", wrong);
  return wrong != 0;
}
