// The hint about tiny functions names them as the source does, and spares their slow namesakes.
// RUN: %fresh && %weft_cxx -O2 %s -o program
// A busy machine may make one call slow, and the function is then spared.
// RUN: for try in $(seq 50); do env WEFT=trace:clock=exact ./program && trace-dump report | tail -1 > hint && \
// RUN:   rm *.weft && FileCheck %s < hint && break; done; FileCheck %s --implicit-check-not=_ZN < hint
// RUN: sh -c "$(cat hint) ./program"
// RUN: trace-dump replay --bare | tr -d '\n' | grep -xF 'main() {  shop::Box<int>::put()  shop::Box<char>::put()} // main'

// CHECK-DAG: ,-shop::Box::operator[]
// CHECK-DAG: ,-shop::Box::operator,
// CHECK-DAG: ,-shop::Box<int>::put(int)
// CHECK-DAG: ,-main::{lambda#1}::operator()
#include <unistd.h>

namespace shop {

template <class T> struct Box {
  void operator[](int) {}
  void operator,(int) {}
  void put(int microseconds) {
    if (sizeof(T) == 1)
      usleep(microseconds);
  }
  void put(double microseconds) { usleep(microseconds); }
};

} // namespace shop

int main() {
  shop::Box<int> box;
  const auto nothing = [] {};
  for (int round = 0; round < 20'000; ++round) {
    box[0];
    box.operator,(0);
    box.put(0);
    nothing();
  }
  box.put(1.0);
  shop::Box<char>().put(1);
}
