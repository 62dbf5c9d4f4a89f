// overhead= drops the busiest short functions, and the rest of the trace stays true.
// RUN: %fresh
// RUN: %weft_cc -O2 --weft-light %s -o light
// RUN: %weft_cc -O2 %s -o exact
// DEFINE: %{check} = python3 %S/Inputs/check_overhead.py

// RUN: env WEFT=trace:overhead=3%%,dir=light.out ./light && %{check} light.out
// RUN: weft run --no-replay --overhead 3%% --dir exact.out ./exact && %{check} exact.out

// A child keeps what its parent dropped, and its own trace says so.
// RUN: env WEFT=trace:overhead=3%%,dir=forked ./light fork > child.pid
// RUN: trace-dump report --format=json forked/*.$(cat child.pid).weft | FileCheck %s --check-prefix=CHILD
// CHILD:      "dropped": [
// CHILD-NEXT: {"name": "tiny"

// A thread that calls only dropped functions still notices that there is room again.
// RUN: env WEFT=trace:overhead=3%%,dir=quiet ./light handle
// RUN: trace-dump replay --bare quiet | tail -4 | FileCheck %s --check-prefix=QUIET
// RUN: trace-dump report quiet | grep 'handle .dropped'
// QUIET: handle() {{.*}}{
// QUIET-NEXT: rare()

// Calls that min= takes back cost time too.
// RUN: env WEFT=trace:overhead=3%%,min=1ms,dir=long ./light
// RUN: trace-dump report --format=json long | FileCheck %s --check-prefix=CHILD

// What an option names is never dropped, and the user hears that the budget is not met.
// DEFINE: %{pinned} = sh -c 'rm -rf pinned; WEFT=trace:overhead=3%%,dir=pinned,$0 ./exact busy 2>&1 && trace-dump report --format=csv pinned'
// RUN: %{pinned} values=tiny | FileCheck %s --check-prefix=PINNED
// RUN: %{pinned} under=tiny | FileCheck %s --check-prefix=PINNED
// RUN: %{pinned} slow=1s,slow-in=tiny,ring=16M | FileCheck %s --check-prefix=PINNED
// PINNED:     weft: overhead=3% cannot be met: tiny costs too much to record
// PINNED-NOT: weft:
// PINNED:     tiny,{{.*}}200000,
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink, stallsNext;

__attribute__((noinline)) void rare(void) { sink++; }

__attribute__((noinline)) void tiny(void) {
  if (stallsNext) {
    stallsNext = 0;
    usleep(50000);
    rare();
  }
  sink++;
}

__attribute__((noinline)) void serve(int request) {
  for (int call = 0; call < 2000; ++call) {
    stallsNext = request == 50 && call == 1000;
    tiny();
  }
  sink++;
}

__attribute__((noinline)) void poll_once(void) {
  usleep(2000);
  for (int step = 0; step < 100000; ++step)
    sink++;
  tiny();
  sink++;
}

__attribute__((noinline)) void handle(int steps, int isLast) {
  for (int step = 0; step < steps; ++step)
    sink++;
  if (isLast)
    rare();
  sink++;
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "handle") == 0) {
    for (int call = 0; call < 20000; ++call)
      handle(3000, 0);
    for (int call = 1; call <= 600; ++call) {
      usleep(2000);
      handle(100000, call == 600);
    }
    return 0;
  }
  for (int request = 0; request < 100; ++request)
    serve(request);
  if (argc > 1 && strcmp(argv[1], "fork") == 0 && fork() == 0) {
    printf("%d\n", getpid());
    poll_once();
  }
  if (argc > 1)
    return wait(NULL) == 0;
  for (int round = 0; round < 400; ++round)
    poll_once();
  sink++;
}
