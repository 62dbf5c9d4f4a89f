// The program lists its descriptors and signal state, waits for signals, and waits for a pipe's end.
// NEEDS: native an emulator has signals and descriptors of its own
// EXIT: 0
// CALLS: work_step 100000
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void work_step(void) { sink++; }

static void describe(void) {
  DIR *descriptors = opendir("/proc/self/fd");
  for (struct dirent *entry; (entry = readdir(descriptors));)
    printf("%s ", entry->d_name);
  closedir(descriptors);
  sigset_t blocked, pending;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  sigpending(&pending);
  for (int number = 1; number <= SIGRTMAX; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    putchar('0' + (action.sa_handler != SIG_DFL) + 2 * sigismember(&blocked, number) +
            4 * sigismember(&pending, number));
  }
  printf(", children %d\n", waitpid(-1, NULL, WNOHANG) != -1 || errno != ECHILD);
  fflush(stdout);
}

int main(void) {
  describe();
  // Any thread that has this signal unblocked would take it, and end the process.
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, NULL);
  for (int round = 0; round < 10; round++) {
    kill(getpid(), SIGTERM);
    for (int step = 0; step < 10000; step++)
      work_step();
    printf("%d %d ", nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL),
           sigwaitinfo(&awaited, NULL));
  }
  describe();

  // No thread of the child may keep a copy of the end that it closes.
  int ends[2];
  pipe(ends);
  const pid_t child = fork();
  close(ends[1]);
  char byte;
  const int got = (int)read(ends[0], &byte, 1);
  wait(NULL);
  printf("%s read %d\n", child ? "parent" : "child", got);
  describe();
}
