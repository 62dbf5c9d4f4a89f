// A guaranteed tail call ends its caller's call, and a struct that it passes on arrives whole.
// RUN: %weft_cc -O0 %s -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cc -O2 %s -o %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cc -O2 --weft-light %s -o %t && %record %t && %replay --bare --no-fold | FileCheck %s

struct Pair {
  long first, second;
};

static volatile long one = 1;

__attribute__((noinline)) long sum(struct Pair pair) { return pair.first + pair.second; }

__attribute__((noinline)) long relay(struct Pair pair) {
  pair.first += one;
  __attribute__((musttail)) return sum(pair);
}

int main(void) { return relay((struct Pair){one, one}) != 3; }

// CHECK:      main() {
// CHECK-NEXT:   relay(){{[^{]*$}}
// CHECK-NEXT:   sum()
// CHECK-NEXT: }
