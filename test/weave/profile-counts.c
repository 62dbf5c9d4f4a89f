// Clang's own counters see each call once, although an armed call enters its function twice.
// RUN: %weft_cc -O2 -fprofile-instr-generate=%t.raw %s -o %t && %record %t
// RUN: llvm-profdata show --function=counted %t.raw | FileCheck %s
// RUN: %weft_cc -O0 -g -fprofile-instr-generate=%t.raw %s -o %t && %record %t
// RUN: llvm-profdata show --function=counted %t.raw | FileCheck %s

static int counted(int n) { return n == 0 ? 0 : 1 + counted(n - 1); }

int main(void) { return counted(6) != 6; }

// CHECK: Function count: 7
