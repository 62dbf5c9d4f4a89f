// gdb walks from a crash through armed calls to main, and stops for no signal of the runtime's.
// RUN: %fresh && %weft_cc -g -O0 %s -o exact-O0 && %weft_cc -g -O2 %s -o exact-O2
// RUN: %weft_cc -g -O2 --weft-light %s -o light-O2
// DEFINE: %{debug} = gdb -batch -nx -ex 'set environment WEFT=trace' -ex run -ex backtrace
// RUN: %{debug} exact-O0 2>&1 | FileCheck %s --implicit-check-not='??' --implicit-check-not=corrupt
// RUN: %{debug} exact-O2 2>&1 | FileCheck %s --implicit-check-not='??' --implicit-check-not=corrupt
// RUN: %{debug} light-O2 2>&1 | FileCheck %s --implicit-check-not='??' --implicit-check-not=corrupt
// RUN: ls *.weft | count 3

static int *volatile nowhere;
static volatile int sink;

// CHECK: received signal SIGSEGV
// CHECK: #0 {{.*}}inner (value={{.*}}8) at {{.*}}backtrace.c:[[#@LINE+1]]
__attribute__((noinline)) void inner(int value) { *nowhere = value; }

__attribute__((noinline)) void outer(int value) {
  // CHECK: outer (value={{.*}}7) at {{.*}}backtrace.c:[[#@LINE+1]]
  inner(value + 1);
  sink = value;
}

int main(void) {
  // CHECK: main () at {{.*}}backtrace.c:[[#@LINE+1]]
  outer(7 + sink);
  return sink;
}
