// A ring's total on disk does not grow with the number of children that have come and gone.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc %s -o server
// RUN: env WEFT=trace:ring=256K,dir=few ./server 50 && env WEFT=trace:ring=256K,dir=many ./server 300
// RUN: test $(du -sk many | cut -f1) -le $((2 * $(du -sk few | cut -f1)))
// RUN: trace-dump report many | grep -w last_request
#include "Inputs/guest.h"

#include <sys/wait.h>
#include <unistd.h>

static int request(void) { return 0; }
static int last_request(void) { return 0; }

int main(int argc, char **argv) {
  for (int left = atoi(argv[1]); left > 0; --left) {
    if (fork() == 0)
      (left % 2 ? _exit : exit)(left > 1 ? request() : last_request());
    EXPECT(wait(NULL) > 0);
  }
}
