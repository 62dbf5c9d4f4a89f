// A process that hangs is told from one that has died, and its open calls last until now.
// RUN: %fresh && %weft_cc %s -o program
// RUN: env WEFT=trace ./program 'sleep 1; trace-dump stack' | FileCheck %s
// RUN: trace-dump info | grep '^state  *finished: it called _exit'

// CHECK: .weft: still running
// CHECK: {{[0-9.]+}} s | #0 hang()
#include <stdlib.h>
#include <unistd.h>

void hang(const char *command) { _exit(unsetenv("WEFT") | system(command)); }

int main(int argc, char **argv) { hang(argv[argc - 1]); }
