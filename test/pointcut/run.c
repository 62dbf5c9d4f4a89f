// `weft run` replays just its own run, and ends as the program did.
// REQUIRES: llvm22
// RUN: %fresh
// RUN: %weft_cc %s -o program && %clang %s -o plain
// RUN: weft run --help | grep -F 'Usage: weft run [OPTIONS] PROGRAM [ARG...]'
// RUN: weft run --no-replay ./program | count 0
// RUN: (weft run ./program --fail; echo "status $?") | FileCheck %s --check-prefix=FAIL
// RUN: echo first > 'my rules'
// RUN: weft run --dir 'a, "b"' -p '"@my rules"' sh -c './program && cd / && "$OLDPWD/program"' \
// RUN:   | FileCheck %s --check-prefix=SCRIPT --implicit-check-not='main('
// RUN: ls 'a, "b"' | count 2
// RUN: env WEFT=trace:-first weft run ./program | FileCheck %s --check-prefix=KEPT

// The program signals `weft run`, as `kill` or `timeout` would, by way of a child of its own.
// RUN: (weft run ./program --wait 2>&1; echo "status $?") | FileCheck %s --check-prefix=SIGNAL

// RUN: not weft run ./plain 2> errors
// RUN: not weft run program 2>> errors
// RUN: not weft run -p 'first(' ./program 2>> errors
// RUN: not weft run 2>> errors
// RUN: env WEFT=log:fork ./program 2>> errors
// RUN: FileCheck %s --check-prefix=BAD < errors

// FAIL-NOT: first(
// FAIL:     second()
// FAIL-NOT: first(
// FAIL:     status 7

// SCRIPT-COUNT-2: first()

// KEPT:     main()
// KEPT-NOT: first(

// SIGNAL: waitForSignal()
// SIGNAL: weft: ./program was ended by a signal (Terminated)
// SIGNAL: status 143

// BAD:      weft: ./plain is not woven, {{.*}}; build it with weft-cc
// BAD-NEXT: weft: cannot run program: No such file or directory; write ./program
// BAD-NEXT: weft: --pointcut: 'first(', column 6: expected
// BAD-NEXT: weft: no program to run
// BAD-NEXT: weft: 'fork' matched nothing; it is not woven, {{.*}} --weft-calls=fork

#include <signal.h>
#include <string.h>
#include <unistd.h>

static int first(void) { return 0; }
static int second(void) { return 7; }

static int waitForSignal(void) {
  const pid_t runner = getppid();
  if (fork() == 0)
    _exit(kill(runner, SIGTERM));
  return (int)sleep(60);
}

int main(int argc, char **argv) {
  if (argc == 1)
    return first();
  return strcmp(argv[1], "--wait") == 0 ? waitForSignal() : second();
}
