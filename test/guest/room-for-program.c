// A trace stops, with a message, while the program's own files still have room.
// REQUIRES: llvm22, user-namespaces
// RUN: %fresh && %weft_cc -O1 %s -o writes && mkdir disk
// RUN: unshare --map-root-user --mount sh -c \
// RUN:   'mount -t tmpfs -o size=16M none disk && cd disk && WEFT=trace:values=note ../writes && cp *.weft ..' \
// RUN:   2>&1 | FileCheck %s
// RUN: trace-dump report *.weft | grep -w note
// CHECK: weft: recording has stopped
// CHECK-NEXT: written
//
// So it does at max-size=.
// RUN: env WEFT=trace:values=note,dir=limited,max-size=8M ./writes 2>&1 | FileCheck %s
// RUN: test $(du -sk limited | cut -f1) -le 8192 && trace-dump report limited | grep -w note
#include "Inputs/guest.h"

static void note(long first, long second) { __asm__ volatile(""); }

int main(void) {
  // These values cannot be compressed to less than 20 MiB.
  for (int index = 0; index < 1500000; ++index)
    note(random() << 31 ^ random(), random() << 31 ^ random());
  static char bytes[512 << 10];
  FILE *const own = fopen("own", "w");
  EXPECT(own && fwrite(bytes, sizeof bytes, 1, own) == 1 && fclose(own) == 0);
  puts("written");
}
