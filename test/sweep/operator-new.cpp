// operator new fails by throwing, and the call site is the user's, not the container's.
// RUN: %weft_cxx -O2 -g --weft-calls=group:alloc %s -o %t
// RUN: not weft sweep --fail group:alloc --format=json %t | python3 %S/Inputs/runs.py --repeat | FileCheck %s
#include <new>
#include <vector>

// CHECK: passed operator new guarded {{.*}}operator-new.cpp:[[#@LINE+3]] WEFT='inject:operator new(unsigned long),throw=std::bad_alloc,nth=1'
static void guarded(std::vector<int> &numbers) {
  try {
    numbers.push_back(1);
  } catch (const std::bad_alloc &) {
    numbers.clear();
  }
}

int main() {
  std::vector<int> numbers;
  guarded(numbers);
  // CHECK-NEXT: crashed operator new main {{.*}}operator-new.cpp:[[#@LINE+1]]
  numbers.resize(100);
  // CHECK-NEXT: passed operator new main {{.*}},return=null,nth=1'
  delete new (std::nothrow) int;
  // CHECK-NEXT: unreached: 0
}
