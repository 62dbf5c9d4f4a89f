// Functions are named as the source spells them.
// RUN: %weft_cxx -std=c++20 -Rpass=weft -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s

namespace shop {
inline namespace v2 {
namespace {

template <class T, class Count = int> struct Cart {
  Cart() {}
  ~Cart() {}
  template <int N> bool operator<(T) const { return N > 0; }
  explicit operator bool() const { return true; }
};

} // namespace
} // namespace v2

extern "C" void plain() {}
template <class... F> void each(F... actions) { (actions(), ...); }

void run() {
  struct Local {
    static void help() {}
  };
  Local::help();
  each([] {}, [] {});
  const Cart<const char *> cart;
  (void)(cart.operator< <3>("") && cart);
}

} // namespace shop

// CHECK-DAG: wove shop::plain (exact)
// CHECK-DAG: wove shop::run::Local::help (exact)
// CHECK-DAG: wove shop::run::{lambda#1}::operator() (exact)
// CHECK-DAG: wove shop::run::{lambda#2}::operator() (exact)
// CHECK-DAG: wove shop::each<shop::run::{lambda#1}, shop::run::{lambda#2}> (exact)
// CHECK-DAG: wove shop::Cart<const char *>::Cart (exact)
// CHECK-DAG: wove shop::Cart<const char *>::~Cart (exact)
// CHECK-DAG: wove shop::Cart<const char *>::operator< <3> (exact)
// CHECK-DAG: wove shop::Cart<const char *>::operator bool (exact)
