// Nothing of Weft's keeps a pipe open that the program has closed. Here the reader must see the end
// of its input before the program can end.
// REQUIRES: llvm22
// RUN: %fresh && mkfifo ended && %weft_cc -O1 %s -o closes
// RUN: for setting in trace trace:ring=256K control; do \
// RUN:   env WEFT=$setting ./closes 2>&1 | (cat && echo > ended) || exit 1; \
// RUN: done
#include "Inputs/guest.h"

#include <fcntl.h>
#include <unistd.h>

int main(void) {
  work();
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  work();
  char byte;
  return read(open("ended", O_RDONLY), &byte, 1) != 1;
}
