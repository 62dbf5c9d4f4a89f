// A trace says how its process ended, and the writer finishes it whichever way that was.
// RUN: %fresh && %weft_cc %s -o program && env WEFT=trace ./program
// RUN: trace-dump info --format=json | FileCheck %s
// RUN: not ls .*.buffers && test $(cat *.weft | wc -c) -lt 20000
// RUN: trace-dump report --format=json | grep '"name": "inChild", [^}]*"calls": 7,'

// CHECK: "finished": true, "ending": "exit"
// CHECK: "finished": true, "ending": "_exit"
// CHECK: "finished": true, "ending": "exec"
// CHECK: "finished": false, "ending": "signal", "signal": 9
// An exec that failed is forgotten.
// CHECK: "finished": false, "ending": "signal", "signal": 15
// Neither of these runs fork's handlers.
// CHECK: "finished": true, "ending": "_exit"
// CHECK: "finished": true, "ending": "_exit"
// Nor is an exit seen that the C library makes for itself, as `daemon` does.
// CHECK: "finished": true, "ending": "_exit"
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void inChild(void) {}

static pid_t forkFor(int way) {
  return way == 4 ? _Fork() : way == 5 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
}

// No child is reaped, so that any kernel still has its status.
int main(void) {
  for (int way = 0; way < 7; ++way) {
    const pid_t child = forkFor(way);
    if (child != 0) {
      siginfo_t ended;
      waitid(P_PID, child, &ended, WEXITED | WNOWAIT);
      continue;
    }
    inChild();
    if (way == 1 || way == 3)
      execlp(way == 1 ? "true" : "/no/such/program", "true", NULL);
    if (way == 2 || way == 3)
      raise(way == 2 ? SIGKILL : SIGTERM);
    if (way == 6)
      syscall(SYS_exit_group, 0);
    _exit(0);
  }
}
