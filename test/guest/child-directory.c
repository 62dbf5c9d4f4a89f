// A woven descendant runs wherever it starts, and its trace goes where the run's first one did.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc %s -o parent && mkdir elsewhere
// RUN: env WEFT=trace ./parent /proc $PWD/parent && trace-dump report . | grep -w helper
// RUN: env WEFT=trace:dir=out ./parent elsewhere ../parent
// RUN: trace-dump report out | grep -w helper
// RUN: rmdir elsewhere
//
// One that cannot be traced runs all the same, and says so.
// RUN: %weft_cc --weft-light %s -o light
// RUN: env WEFT=trace:dir=out,values=main ./parent . ./light 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=weft:
// CHECK: weft: values= cannot show{{.*}} runs on without it
// CHECK: the helper ran
#include "Inputs/guest.h"

#include <sys/wait.h>
#include <unistd.h>

static int helper(void) { return puts("the helper ran") < 0; }

int main(int argc, char **argv) {
  if (argc == 1)
    return helper();
  if (fork() == 0) {
    EXPECT(chdir(argv[1]) == 0 && execl(argv[2], "helper", NULL) == 0);
  }
  int status;
  EXPECT(wait(&status) > 0 && status == 0);
}
