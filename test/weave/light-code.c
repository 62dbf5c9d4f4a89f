// Light weaving adds a NOP and leaves the optimised code as it was. A branch target stays first.
// REQUIRES: x86_64
// RUN: %weft_cc -O2 --weft-light -fcf-protection %s -o %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s --check-prefix=TRACE
// RUN: llvm-objdump --no-show-raw-insn --disassemble-symbols=next %t | FileCheck %s
//
// This sanitizer keeps its own data just before each function.
// RUN: %weft_cc -O2 --weft-light -fsanitize=function -fsanitize-trap=function %s -o %t
// RUN: %record %t && %replay --bare --no-fold | FileCheck %s --check-prefix=TRACE
//
// Callers must not keep values in the registers that a trampoline uses.
// RUN: %weft_cc -O2 --weft-light -mllvm -enable-ipra %s -o %t && %record %t

static int inlined(int n) { return n + 1; }

__attribute__((noinline)) int next(int n) { return inlined(n); }

static volatile int v[8] = {1, 2, 3, 4, 5, 6, 7, 8};

int main(void) {
  int (*volatile indirect)(int) = next;
  const int a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
  const int n = next(a);
  return indirect((a ^ n) + (b ^ n) + (c ^ n) + (d ^ n) + (e ^ n) + (f ^ n) + (g ^ n) + (h ^ n)) !=
         37;
}

// CHECK:      <next>:
// CHECK-NEXT: endbr64
// CHECK-NEXT: nop
// CHECK-NEXT: endbr64
// CHECK-NEXT: leal
// CHECK-NEXT: retq

// TRACE:      main
// TRACE-NEXT: next
// TRACE-NEXT: next
// TRACE-NOT:  inlined
