// RUN: %fresh
// RUN: %weft_cxx -O2 -pthread %s -o program

// RUN: env WEFT=log:values=add,values=leaf ./program endings 2>&1 | cut -d'|' -f2 | FileCheck %s --check-prefix=LOG --strict-whitespace --match-full-lines
//      LOG: main() {
// LOG-NEXT:   endings() {
// LOG-NEXT:     add(left=1, right=2) {
// LOG-NEXT:       leaf() {
// LOG-NEXT:       } // leaf
// LOG-NEXT:     } = 3 // add
// LOG-NEXT:     fail() {
// LOG-NEXT:       [thrown] int in fail
// LOG-NEXT:     } threw int // fail
// LOG-NEXT:     [caught] int in endings
// LOG-NEXT:     jump() {
// LOG-NEXT:     } jumped out // jump
// LOG-NEXT:     fiber() {
// LOG-NEXT:     } suspended // fiber
// LOG-NEXT:     leaf() {
// LOG-NEXT:     } // leaf
// LOG-NEXT:     fiber() resumed {
// LOG-NEXT:     } // fiber
// LOG-NEXT:   } // endings
// LOG-NEXT: } // main
// RUN: env WEFT=log:leaf,under=add ./program endings 2>&1 | count 2

// Counts are exact with threads, recursion, overloads and a signal handler.
// RUN: env WEFT=profile ./program busy > expected 2> profile
// RUN: awk 'NR > 2 && $1 ~ /^[0-9]+$/ { print $NF, $1 }' profile | grep -v '^main\|^busy' | sort | diff expected -

// A child reports only its own calls, and a file keeps what it held.
// RUN: echo earlier > kept && env WEFT=profile:leaf,to=kept ./program fork
// RUN: FileCheck %s --check-prefix=FORK < kept
// FORK: earlier
// FORK: {{^ +2 .* leaf$}}
// FORK: {{^ +1 .* leaf$}}

// A daemon closes every descriptor and reuses the numbers.
// RUN: env WEFT='log:leaf;profile;log:leaf,to=calls' ./program daemon
// RUN: count 0 < own && count 4 < calls

// RUN: not env WEFT=log:to=no/such/folder ./program 2>&1 | FileCheck %s --check-prefix=BAD-FILE
// BAD-FILE: weft: log: cannot write to no/such/folder: No such file or directory
// RUN: env WEFT=log:to=/dev/full ./program endings 2>&1 | FileCheck %s --check-prefix=FULL --implicit-check-not=weft
// FULL: weft: log: text is lost, because /dev/full cannot be written
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static std::jmp_buf landing;
static ucontext_t home, away;
static int signals;

void leaf() {}
void leaf(int /*overload*/) {}
int add(int left, int right) { return leaf(), left + right; }
void fail() { throw 1; }
void jump() { std::longjmp(landing, 1); }
void fiber() { swapcontext(&away, &home); }

void endings() {
  add(1, 2);
  try {
    fail();
  } catch (int) { // NOLINT(bugprone-empty-catch)
  }
  if (!setjmp(landing))
    jump();
  static char stack[1 << 16];
  getcontext(&away);
  away.uc_stack = {stack, 0, sizeof stack};
  away.uc_link = &home;
  makecontext(&away, fiber, 0);
  swapcontext(&home, &away);
  leaf();
  swapcontext(&home, &away);
}

void descend(int depth) { depth == 0 ? leaf(0) : descend(depth - 1); }
void onTimer(int /*signal*/) { __atomic_add_fetch(&signals, 1, __ATOMIC_RELAXED); }

void *work(void *unused) {
  for (int round = 0; round < 2000; ++round)
    descend(9);
  return unused;
}

void busy() {
  std::signal(SIGALRM, onTimer);
  itimerval timer{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  for (int round = 0; round < 5; ++round) {
    pthread_t thread;
    pthread_create(&thread, nullptr, work, nullptr);
    work(nullptr);
    pthread_join(thread, nullptr);
  }
  std::signal(SIGALRM, SIG_IGN);
  leaf();
  std::printf("descend 200000\nleaf() 1\nleaf(int) 20000\nonTimer %d\nwork 10\n", signals);
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
  const char *const what = argc > 1 ? argv[1] : "";
  if (!std::strcmp(what, "endings"))
    endings();
  if (!std::strcmp(what, "busy"))
    busy();
  if (!std::strcmp(what, "fork")) {
    leaf();
    if (fork() == 0)
      leaf(), leaf();
    wait(nullptr);
  }
  if (!std::strcmp(what, "daemon")) {
    leaf();
    const int own = open("own", O_WRONLY | O_CREAT, 0600);
    for (int descriptor = 0; descriptor < 1000; ++descriptor)
      dup2(own, descriptor);
    leaf();
  }
}
