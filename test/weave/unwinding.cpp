// An exception ends the calls that it leaves, whichever way their hooks were added.
// RUN: %weft_cc -O2 -x c -c %s -o %t.o
// RUN: %weft_cxx -O2 %s %t.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cc -O2 -x c -c %s -o %t.o --weft-light
// RUN: %weft_cxx -O2 %s %t.o -o %t --weft-light && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %record WEFT=trace:dir=%trace,under=main %t
// RUN: %record WEFT=trace:dir=%trace,clock=adaptive %t
//
// The program then has one unwinder, and the runtime another.
// RUN: %weft_cxx -O2 %s %t.o -o %t --weft-light -static-libgcc -static-libstdc++
// RUN: %record %t && %replay --bare --no-fold | FileCheck %s

static volatile int sink;

#ifndef __cplusplus
void variadicInC(void (*callback)(), ...) {
  callback();
  sink = 1;
}
#else
extern "C" void variadicInC(void (*callback)(), ...);

[[gnu::noinline]] void fail() { throw 1; }

[[gnu::noinline]] void catchesOthers(int count, ...) {
  try {
    variadicInC(fail);
  } catch (const char *) {
    sink = count;
  }
}

[[gnu::noinline]] void recover() { sink = 0; }

int main() {
  try {
    catchesOthers(1);
  } catch (int) {
    recover();
  }
}
#endif

// CHECK:      main() {
// CHECK-NEXT:   catchesOthers() {
// CHECK-NEXT:     variadicInC() {
// CHECK-NEXT:       fail(){{.*}}threw
// CHECK-NEXT:     }{{.*}}threw
// CHECK-NEXT:   }{{.*}}threw
// CHECK-NEXT:   [caught] int in main
// CHECK-NEXT:   recover()
