// Asking for values that cannot be had says why, and what to do.
// RUN: %fresh
// RUN: %weft_cc -O1 --weft-light=quick %s -o mixed

// RUN: env WEFT=trace:values=quick ./mixed 2> errors; test $? = 2
// RUN: FileCheck %s --check-prefix=LIGHT < errors && not ls *.weft
// LIGHT: cannot show the values of quick: it is woven light; rebuild it without --weft-light

// With other values to show, the program runs.
// RUN: env WEFT=trace:values=all ./mixed 2>&1 | FileCheck %s --check-prefix=LIGHT
// RUN: trace-dump replay --bare | FileCheck %s
// CHECK: careful(count=2) {
// CHECK-NEXT: quick(){{$}}

// RUN: %clang -S -emit-llvm %s -o plain.ll && %weft_cc plain.ll -o by_name
// RUN: not env WEFT=trace:values=all ./by_name 2>&1 | FileCheck %s --check-prefix=NAMES
// NAMES: woven without source facts; rebuild it with weft-cc

// RUN: env WEFT=trace:values=carefull ./mixed 2>&1 | FileCheck %s --check-prefix=UNMATCHED
// UNMATCHED: values{{.*}}carefull{{.*}}careful
// RUN: not env WEFT=trace:values=-quick ./mixed 2>&1 | FileCheck %s --check-prefix=EXCLUSION
// EXCLUSION: values: {{.*}}-quick
// RUN: not env WEFT=trace:values=all,max-depth=9 ./mixed 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: max-depth= can be at most 8

volatile int total;

__attribute__((noinline)) void quick(int count) { total = count; }
void careful(int count) { quick(count); }

int main(void) { careful(2); }
