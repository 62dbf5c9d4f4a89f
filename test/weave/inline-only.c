// Functions that compile only when inlined are skipped with a reason. Those that merely have no
// definition to link to are woven.
// RUN: %weft_cc -O2 -Rpass-missed=weft %s -o %t 2>&1 | FileCheck %s --check-prefix=SKIPPED
// RUN: %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cc -O2 --weft-light %s -o %t && %record %t

#define INLINED static inline __attribute__((always_inline))

// SKIPPED-DAG: skipped immediate: its assembly needs a constant
INLINED void immediate(int n) { __asm__ volatile("" : : "i"(n)); }

// SKIPPED-DAG: skipped relay: its assembly needs a constant
INLINED void relay(int n) { immediate(n + 1); }

__attribute__((error("too big"))) void refuse(void);

// SKIPPED-DAG: skipped checked: it is always_inline and depends on
INLINED int checked(int n) {
  if (__builtin_constant_p(n) && n > 9)
    refuse();
  return n;
}

// SKIPPED-DAG: skipped caller: it is always_inline and reads its caller's frame
INLINED void *caller(void) { return __builtin_return_address(0); }

INLINED void fixed(void) { immediate(3); }

inline int definedNowhere(int n) { return n + 1; }

int main(void) {
  relay(1);
  fixed();
  return checked(1) + definedNowhere(1) != 3 || !caller();
}

// CHECK:      main
// CHECK-NEXT: fixed
// CHECK-NEXT: definedNowhere
