// Weft runs no thread in the program or in its children, so glibc takes its single-threaded paths.
// REQUIRES: llvm22
// RUN: %{same-as-plain}
#include "Inputs/guest.h"

#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_one_thread(void) {
  work();
  struct stat tasks;
  EXPECT(stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1);
  EXPECT(__libc_single_threaded);
}

int main(void) {
  expect_one_thread();
  const pid_t child = fork();
  expect_one_thread();
  int status = 0;
  EXPECT(child == 0 || (wait(&status) == child && status == 0));
}
