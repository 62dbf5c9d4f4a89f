// A worker that ends with _exit prints its profile. A child of vfork leaves its parent's alone.
// RUN: %weft_cc -O1 --weft-scope='in*' %s -o %t && env WEFT=profile %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='weft: profile' --implicit-check-not=inParent
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void inWorker(void) {}
void inParent(void) {}

static void exitAgain(void) { _exit(0); }

int main(void) {
  inParent();
  if (fork() == 0) {
    inWorker();
    _exit(0);
  }
  wait(NULL);
  // CHECK: weft: profile of {{.*}}, process
  // CHECK: {{^ +}}1 {{.*}} inWorker

  if (vfork() == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
    _exit(0);
  wait(NULL);
  inParent();
  atexit(exitAgain);
  // CHECK: weft: profile of {{.*}}, process
  // CHECK: {{^ +}}2 {{.*}} inParent
}
