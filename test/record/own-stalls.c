// The time that changing buffers takes is not charged to the call that needed the new one. Here it
// is slow because the runtime clears a ring's buffer with the program's memset.
// RUN: %weft_cc -fno-builtin --weft-scope=main,leaf,shift %s -o %t
// DEFINE: %{record} = rm -rf %trace && env WEFT=trace:ring=256K,clock=exact,dir=%trace %t
// DEFINE: %{check} = %replay --bare -t 500ms | FileCheck %s --implicit-check-not=leaf

// The buffer ends before an entry in one run, and before an exit in the other.
// RUN: %{record} && %{check}
// RUN: %{record} shifted && %{check}

// CHECK: main()
#define _GNU_SOURCE
#include <stddef.h>
#include <unistd.h>

static volatile int is_running, has_stalled;

void *memset(void *bytes, int value, size_t size) {
  if (is_running && size > 100000 && gettid() == getpid())
    has_stalled = usleep(500000) == 0;
  for (size_t index = 0; index < size; ++index)
    ((char *)bytes)[index] = (char)value;
  return bytes;
}

void leaf(void) {}

void run(void) {
  is_running = 1;
  while (!has_stalled)
    leaf();
  is_running = 0;
}

void shift(void) { run(); }

int main(int argc, char **argv) { argc > 1 ? shift() : run(); }
