// The time that changing buffers takes is not charged to the call that needed the new one. Here it
// is slow because the writer, which must supply the third buffer, is stopped for a while.
// RUN: %weft_cc --weft-scope=main,leaf,shift %s -o %t
// DEFINE: %{record} = rm -rf %trace && env WEFT=trace:ring=1M,clock=exact,dir=%trace %t
// DEFINE: %{check} = %replay --bare -t 400ms | FileCheck %s --implicit-check-not=leaf

// The buffer ends before an entry in one run, and before an exit in the other.
// RUN: %{record} && %{check}
// RUN: %{record} shifted && %{check}

// CHECK: main()
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void leaf(void) {}

void run(void) {
  char writer[16] = "";
  FILE *children = fopen("/proc/thread-self/children", "r");
  if (!children || !fgets(writer, sizeof writer, children))
    abort();
  kill((pid_t)strtol(writer, NULL, 10), SIGSTOP);
  waitpid(-1, NULL, WUNTRACED | __WALL);
  if (fork() == 0) {
    usleep(600000);
    _exit(kill((pid_t)strtol(writer, NULL, 10), SIGCONT));
  }
  for (int call = 0; call < 15000; ++call)
    leaf();
}

void shift(void) { run(); }

int main(int argc, char **argv) { argc > 1 ? shift() : run(); }
