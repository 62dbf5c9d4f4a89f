// A child that records nothing before exec leaves no file. Its own child still knows the calls
// that were open, and their names.
// RUN: %weft_cc %s -o %t && %record %t
// RUN: trace-dump info %trace >/dev/null && ls -A %trace | count 2
// RUN: %report --format=json | FileCheck %s
// RUN: rm -r %trace && env WEFT=trace:ring=1M,dir=%trace %t && %report --format=json | FileCheck %s

// CHECK: "name": "in_grandchild"
// CHECK-SAME: "callers": {"spawn": 1}
#include <sys/wait.h>
#include <unistd.h>

void in_grandchild(void) {}

void spawn(void) {
  if (fork() == 0) {
    if (fork() == 0)
      in_grandchild();
    wait(NULL);
    execlp("true", "true", NULL);
  }
  wait(NULL);
}

int main(void) { spawn(); }
