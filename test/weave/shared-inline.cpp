// An inline function that two files share links and is counted once a call, whichever way each
// file weaves it and whichever copy the linker keeps.
// RUN: %weft_cxx -O2 -DOTHER -c %s -o %t.exact.o
// RUN: %weft_cxx -O0 -DOTHER -c %s -o %t.light.o --weft-light
// RUN: %weft_cxx -O2 -c %s -o %t.o
// RUN: %weft_cxx %t.o %t.exact.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cxx %t.exact.o %t.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cxx %t.o %t.light.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cxx %t.light.o %t.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s

inline int shared(int n) { return n + 1; }
int other(int n);

#ifdef OTHER
int other(int n) { return shared(n); }
#else
int main() { return other(shared(1)) != 3; }
#endif

// CHECK:      main() {
// CHECK-NEXT:   shared()
// CHECK-NEXT:   other() {
// CHECK-NEXT:     shared()
// CHECK-NEXT:   }
// CHECK-NEXT: }
