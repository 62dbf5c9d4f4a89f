// A block counts each method of an object, however many it has.
// RUN: %weft_cxx -std=c++17 %s -o %t && %t | FileCheck %s
// REQUIRES: llvm22
// CHECK-COUNT-2: {{^}}1 2 3 4 5 6 {{$}}
#include <weft/weft.hpp>

#include <cstdio>

struct Counter {
  template <int Calls> void step(int left = Calls) {
    if (left > 1)
      step<Calls>(left - 1);
  }
};

template <int... Calls> void stepAll(Counter &counter) { (counter.step<Calls>(), ...); }

int main() {
  Counter counters[2];
  const weft::Footprint touched = weft::traceBlock([&] {
    for (Counter &counter : counters)
      stepAll<1, 2, 3, 4, 5, 6>(counter);
  });
  for (const weft::TouchedObject &object : touched.objects()) {
    for (const weft::Reached &method : object.methods())
      std::printf("%d ", static_cast<int>(method.calls()));
    std::puts("");
  }
}
