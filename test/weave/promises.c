// Calls of const and pure functions are neither merged nor dropped, in this file or from another.
// RUN: %weft_cc -O2 -DDEFINER -c %s -o %t.o
// RUN: %weft_cc -O2 %s %t.o -o %t && %record %t && %replay --bare --no-fold | FileCheck %s

__attribute__((const)) int elsewhere(int n);

#ifdef DEFINER
int elsewhere(int n) { return n * 2; }
#else
__attribute__((pure)) static int here(int n) { return n + 1; }

int main(void) {
  (void)here(0);
  return here(1) + here(1) + elsewhere(1) + elsewhere(1) != 8;
}
#endif

// CHECK:         main
// CHECK-COUNT-3: here
// CHECK-COUNT-2: elsewhere
