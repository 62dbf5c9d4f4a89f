// A slow call gets a snapshot, even if its function is usually too brief to be timed. Its callers
// get none of their own, and only the newest snapshots are kept.
// RUN: %fresh
// RUN: %weft_cc -O2 --weft-light %s -o program
// RUN: env WEFT=trace:slow=300ms,keep=2,dir=out ./program
// RUN: ls out | FileCheck %s --check-prefix=FILES
// RUN: trace-dump replay --bare -t 300ms out/*.snapshot-3.weft | tail -8 | FileCheck %s

// FILES:      program.[[#]].snapshot-2.weft
// FILES-NEXT: program.[[#]].snapshot-3.weft
// FILES-NEXT: program.[[#]].weft
// FILES-NOT:  weft

// CHECK:      lookUp()
// CHECK-NEXT: [mark] snapshot: lookUp was slow
// CHECK-NEXT: } // serve
// CHECK-NEXT: serve() {
// CHECK-NEXT:   lookUp()
// CHECK-NEXT:   [mark] snapshot: lookUp was slow
// CHECK-NEXT: } still open // serve
// CHECK-NEXT: } still open // main

// With slow-in=, only the functions that it names count.
// RUN: env WEFT=trace:slow=300ms,slow-in=serve,keep=1,dir=named ./program
// RUN: trace-dump replay --bare named/*.snapshot-3.weft | grep mark | FileCheck %s --check-prefix=NAMED --implicit-check-not=lookUp
// NAMED: [mark] snapshot: serve was slow

// `min=` keeps those calls and drops the others, wherever a buffer ends.
// RUN: env WEFT=trace:min=300ms,dir=long ./program
// RUN: trace-dump replay --bare long | FileCheck %s --check-prefix=MIN

// MIN:      main() {
// MIN-NEXT:   serve() x 3 {
// MIN-NEXT:     lookUp()
// MIN-NEXT:   }
// MIN-NEXT: }
#include <unistd.h>

static volatile int sink;

// Each of its calls is far too short to be slow, but together they are.
__attribute__((noinline)) void retry(void) { usleep(2000); }

__attribute__((noinline)) void lookUp(int retries) {
  for (; retries > 0; --retries)
    retry();
  sink++;
}

__attribute__((noinline)) void serve(int request) {
  lookUp(request % 20000 == 0 ? 150 : 0);
  sink++;
}

int main(void) {
  for (int request = 1; request <= 60000; ++request)
    serve(request);
  sink++;
}
