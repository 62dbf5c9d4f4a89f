// Time goes to the functions that use the CPU, inlined or not, and none to those that wait.
// RUN: %fresh
// RUN: %weft_cc -O2 -g --weft-light %s -o light && %weft_cc -O2 -g %s -o exact
// DEFINE: %{shares} = 'abs(own("heavy") - 50) < 10' 'abs(own("folded") - 25) < 10' \
// DEFINE:   'total("main") > 95' 'abs(total("outer") - 50) < 10' 'own("outer") < 5' \
// DEFINE:   'own("sleeper") < 2' 'calls("sleeper") == 3' 'calls("heavy") == 2' \
// DEFINE:   'abs(rows["heavy"]["per_call_ns"] / cpu_ns - 0.25) < 0.05' 'abs(total("descend") - 25) < 10' \
// DEFINE:   'calls("descend") == 3001' 'unsampled_ns < cpu_ns / 5' 'problems == []'
// RUN: weft profile --format=json -o found ./light
// RUN: %{expect} found %{shares} 'calls("folded") is None' 'rows["folded"]["inlined"]'
// RUN: weft profile --format=json -o found ./exact && %{expect} found %{shares} 'calls("folded") == 1'
// RUN: env WEFT=profile:format=json ./light 2> found && %{expect} found %{shares}

// RUN: weft profile ./light 2>&1 | FileCheck %s
// CHECK:      weft: profile of {{.*}}/light, process [[#]]: [[#]] ms of CPU time in [[#]] samples
// CHECK-NEXT: calls total self share per call function
// CHECK-NEXT: 2 [[#]] ms [[#]] ms {{[0-9.]+% [0-9.]+}} ms heavy
// CHECK:      - [[#]] ms [[#]] ms {{[0-9.]+%}} - folded [inlined]
// CHECK:      3 - - - - sleeper

// With a pointcut, time goes to the innermost function that it selects.
// RUN: weft profile -p outer,folded --format=json -o found ./light
// RUN: %{expect} found 'sorted(rows) == ["folded", "outer"]' 'abs(own("outer") - 50) < 10' \
// RUN:   'unselected_ns > cpu_ns / 8'
// RUN: env WEFT=profile:under=outer,format=json,to=under ./light
// RUN: %{expect} under 'own("heavy") > 90' 'calls("heavy") == 2' '"descend" not in rows' \
// RUN:   '"main" not in rows'

// Woven functions have names with no symbols, and where the runtime cannot call on `weft`.
// RUN: llvm-strip light -o stripped && weft profile --format=json -o found ./stripped
// RUN: %{expect} found 'abs(own("heavy") - 50) < 10' 'total("main") > 95'
// RUN: %weft_cc -O2 -static --weft-light %s -o static && env WEFT=profile:format=json ./static 2> found
// RUN: %{expect} found 'abs(own("heavy") - 50) < 10' 'total("main") > 95' '"weft profile" in problems[0]'
#include "Inputs/burn.h"

#include <pthread.h>
#include <unistd.h>

KEPT void heavy(void) { BURN(100); }

static inline __attribute__((always_inline)) void folded(void) { BURN(100); }

KEPT void outer(void) {
  heavy();
  heavy();
  sink = 0;
}

KEPT void descend(int depth) {
  if (depth == 0)
    BURN(100);
  else
    descend(depth - 1);
  sink = 0;
}

void *sleeper(void *unused) {
  pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  for (int count = 0; count < 3; ++count)
    pthread_create(&thread, NULL, sleeper, NULL);
  outer();
  folded();
  descend(3000);
}
