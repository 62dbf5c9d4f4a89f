// LLVM's AArch64 back end wraps the offset of a pair of saved registers that lies beyond 504 bytes.
// No function that weaving makes or changes has one.
// DEFINE: %{check} = --target=aarch64-linux-gnu -S %s -o - | FileCheck %s \
// DEFINE:   --implicit-check-not='{{stp.x.*, #5[1-9][0-9]\].*Spill}}'
// RUN: %weft_cc -O1 %{check}
// RUN: %weft_cc -O2 --weft-light %{check}
// CHECK: stp q31, q30

#define EIGHT(type, n)                                                                             \
  type n##0, type n##1, type n##2, type n##3, type n##4, type n##5, type n##6, type n##7
#define KEEP(to, n)                                                                                \
  to = n##0, to = n##1, to = n##2, to = n##3, to = n##4, to = n##5, to = n##6, to = n##7

volatile long whole;
volatile double real;

__attribute__((preserve_all)) void many(EIGHT(long, a), EIGHT(long, b), EIGHT(long, c),
                                        EIGHT(double, x), EIGHT(double, y), EIGHT(double, z)) {
  KEEP(whole, a), KEEP(whole, b), KEEP(whole, c);
  KEEP(real, x), KEEP(real, y), KEEP(real, z);
}
