// Marks, counters and spans reach the trace while it is on, and their texts stay text.
// REQUIRES: llvm22
// RUN: %weft_cc -O2 %s -o %t && %t && %record %t && %replay --bare | FileCheck %s
// RUN: %replay | grep -E '[0-9] [nmu]?s .*\[end\] load'
// RUN: trace-dump export --format=events %trace > %t.json && FileCheck %s --check-prefix=JSON < %t.json
// RUN: python3 -m json.tool --json-lines %t.json > /dev/null
// RUN: %fresh && env WEFT=trace:under=load %t && trace-dump --bare | FileCheck %s --check-prefix=UNDER
// RUN: env WEFT=log:under=load %t 2>&1 | FileCheck %s --check-prefix=UNDER

#include <errno.h>
#include <math.h>
#include <string.h>
#include <weft/weft.h>

static void load(void) { weft_counter("rows", 1.5); }

int main(void) {
  errno = EDOM;
  weft_begin_span("load");
  load();
  weft_end_span("load");
  // CHECK:      [begin] load
  // CHECK-NEXT: load() {
  // CHECK-NEXT:   [counter] rows = 1.5
  // CHECK-NEXT: }
  // CHECK-NEXT: [end] load
  // JSON: "depth": 2, "time_ns": {{[0-9]+}}, "event": "counter", "text": "rows", "value": 1.5}
  // UNDER-NOT: {{\[}}
  // UNDER:     [counter] rows
  // UNDER-NOT: {{\[}}

  for (int round = 0; round < 3; ++round)
    weft_mark("\x1b[2J\"\n\xff");
  // CHECK-NEXT: [mark] \x1b[2J"\n\xff x 3

  char huge[20000] = {0};
  memset(huge, 'x', sizeof huge - 1);
  weft_mark(huge);
  // CHECK-NEXT: [mark] {{x+}}...

  weft_mark(NULL);
  weft_counter("odd", NAN);
  weft_end_span("never begun");
  // CHECK:      [counter] odd = nan
  // CHECK-NEXT: [end] never begun
  return errno != EDOM;
}
