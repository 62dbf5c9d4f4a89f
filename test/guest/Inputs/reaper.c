// Waits until it has no children left, as an init does, and must hear only of its own descendants.
#include "guest.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) { ++signals; }

static int reap_all(void) {
  int children = 0;
  while (wait(NULL) > 0)
    ++children;
  EXPECT(errno == ECHILD);
  return children;
}

int main(int argc, char **argv) {
  work();
  if (argc > 1)
    return 0;
  EXPECT(getpid() == 1 || prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  signal(SIGCHLD, count_signal);
  EXPECT(reap_all() == 0 && signals == 0);

  // One child exits, one calls _exit, and one becomes a new program.
  for (int ending = 0; ending < 3; ++ending) {
    if (fork() == 0) {
      work();
      if (ending == 2)
        execl("/proc/self/exe", "reaper", "child", NULL);
      (ending == 0 ? exit : _exit)(0);
    }
    const int children = reap_all();
    printf("%d children, %d signals\n", children, signals);
    fflush(stdout);
  }

  // An orphan is ours, and nothing of Weft's comes with it.
  if (fork() == 0) {
    fork();
    work();
    _exit(0);
  }
  printf("%d children\n", reap_all());
}
