// Leaving the standard library out keeps the callbacks that it calls.
// RUN: %weft_cxx -O2 --weft-scope=all,-namespace:std,-namespace:__gnu_cxx %s -o %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s --implicit-check-not=std::

// CHECK:      main
// CHECK-NEXT:   main::{lambda#1}::operator()
// CHECK-NEXT:   main::{lambda#1}::operator()
// CHECK-NEXT: }

#include <algorithm>

int main() {
  const int numbers[] = {1, 2, 3};
  return std::any_of(numbers, numbers + 3, [](int number) { return number == 2; }) ? 0 : 1;
}
