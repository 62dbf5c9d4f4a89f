// The kernel refuses a new user namespace to a process that has threads or shares its memory.
// REQUIRES: llvm22, user-namespaces
// RUN: %{same-as-plain}
// LINT-FLAGS: -D_GNU_SOURCE
#include "Inputs/guest.h"

#include <sched.h>

int main(void) {
  work();
  EXPECT(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
  work();
}
