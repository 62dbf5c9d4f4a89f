// Exceptions, marks, counters and spans reach Perfetto's trace processor from both formats.
// REQUIRES: downloads
// RUN: %fresh && %weft_cxx %s -o program && env WEFT=trace:values=all ./program
// RUN: trace-dump export -o %t.pftrace && %{perfetto} %t.pftrace %S/Inputs/notes.sql > %t.perfetto
// RUN: trace-dump export -o %t.json && %{perfetto} %t.json %S/Inputs/notes.sql > %t.chrome
// RUN: FileCheck %s --match-full-lines < %t.perfetto && FileCheck %s --match-full-lines < %t.chrome

// CHECK:      0 errors, 0 unfinished slices
// CHECK-NEXT: 0 main
// CHECK-NEXT: 1 [end] never begun
// CHECK-NEXT: 1 start
// CHECK-NEXT: 1 "half" way
// CHECK-NEXT: 1 queue = inf
// CHECK-NEXT: 1 fail
// CHECK-NEXT: 2 [thrown] std::runtime_error
// CHECK-NEXT: 1 [caught] std::runtime_error
// CHECK-NEXT: span load
// CHECK-NEXT: span parse
// CHECK-NEXT: span load ends while parse is open
// CHECK-NEXT: queue{{( value)?}} 3.0
// CHECK-NEXT: queue{{( value)?}} -0.5
// CHECK-NEXT: fail exception.type std::runtime_error
// CHECK-NEXT: fail exit throw
// CHECK-NEXT: [thrown] std::runtime_error exception.message disk full
#include <stdexcept>

#include <weft/marks.h>

void start() { weft_begin_span("load"); }

void fail() { throw std::runtime_error("disk full"); }

int main() {
  weft_end_span("never begun");
  start();
  weft_counter("queue", 3);
  weft_begin_span("parse");
  weft_mark("\"half\" way");
  weft_end_span("load");
  weft_counter("queue", -0.5);
  weft_counter("queue", __builtin_inf());
  try {
    fail();
  } catch (const std::exception &) {
    return 0;
  }
}
