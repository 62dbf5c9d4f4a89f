// Every view that adds up times says how much was hooks, and marks the times that they distort.
// RUN: %weft_cc -O2 %s -o %t && %fresh && env WEFT=trace:ring=1M,clock=exact %t
// RUN: trace-dump report | FileCheck %s && trace-dump graph | FileCheck %s
// RUN: trace-dump graph -D 2 | FileCheck %s
// CHECK-DAG: {{^ +1 +<[0-9.]+ .?s +<[0-9.]+ .*}} busy
// CHECK-DAG: {{^ +1 +[0-9.]+ m?s +[0-9.]+ [^<]*}} waits
// CHECK:     Weft's hooks took {{about [0-9]+|less than 1}}% of the recorded time.
// CHECK-NEXT: < An upper bound

// RUN: trace-dump report --format=json > %t.json && python3 %S/Inputs/rows.py name distorted < %t.json \
// RUN:   | FileCheck %s --check-prefix=JSON
// RUN: grep '"hook_share": 0\.[0-9]*,' %t.json && grep -F '"dropped": [],' %t.json
// JSON-DAG: tiny True
// JSON-DAG: waits False

// RUN: for format in html dot callgrind folded; do \
// RUN:   trace-dump export --format=$format 2>&1 | grep "hooks took" || exit; \
// RUN: done
// RUN: trace-dump export --format=pprof | gzip -d | grep -a "hooks took"
#include <unistd.h>

static volatile int sink;

void tiny(void) { sink = 1; }
void waits(void) { usleep(1000); }

void busy(void) {
  for (int round = 0; round < 3000; ++round)
    tiny();
}

int main(void) {
  busy();
  waits();
}
