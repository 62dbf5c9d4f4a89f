// Arming for under= is part of the call that waits for it, and is soon no longer needed.
// RUN: %fresh
// RUN: %weft_cc -O2 --weft-light %s -o light && %weft_cc -O2 %s -o exact
// RUN: env WEFT=trace:under=watched,dir=light.out ./light
// RUN: trace-dump replay --bare light.out | FileCheck %s --implicit-check-not=busy
// RUN: env WEFT=trace:under=watched,dir=exact.out ./exact
// RUN: trace-dump replay --bare exact.out | FileCheck %s --implicit-check-not=busy

// CHECK:      watched() {
// CHECK-NEXT:   [mark] weft: waited for under= to arm
// CHECK-NEXT:   inner()
// CHECK-NEXT: }
// CHECK-NEXT: [begin] weft: disarming for under=
// CHECK-NEXT: [end] weft: disarming for under=
// CHECK-NEXT: watched() {
// CHECK-NEXT:   [mark] weft: waited
// CHECK-NEXT:   inner()
// CHECK-NEXT: }
// CHECK-NEXT: watched() x 48 {
// CHECK-NEXT:   inner()
// CHECK-NEXT: }

// Patching takes two system calls, which here last 100 ms each.
// RUN: env WEFT=trace:under=watched,dir=slow.out strace -o /dev/null -e trace=mprotect -e inject=mprotect:delay_exit=100000 ./light
// RUN: trace-dump replay --bare -t 200ms slow.out | grep -c 'watched() {' | grep -x 2
static volatile int sink;

#define UNUSED(name)                                                                               \
  void name(void) { sink++; }
#define X4(name) UNUSED(name##0) UNUSED(name##1) UNUSED(name##2) UNUSED(name##3)
#define X16(name) X4(name##0) X4(name##1) X4(name##2) X4(name##3)
#define X64(name) X16(name##0) X16(name##1) X16(name##2) X16(name##3)
#define X256(name) X64(name##0) X64(name##1) X64(name##2) X64(name##3)
X256(a)
X256(b)

__attribute__((noinline)) void inner(void) { sink++; }
__attribute__((noinline)) void busy(void) { sink++; }

__attribute__((noinline)) void watched(void) {
  inner();
  sink++;
}

int main(void) {
  for (int request = 0; request < 50; ++request) {
    watched();
    for (int call = 0; call < 50000; ++call)
      busy();
  }
}
