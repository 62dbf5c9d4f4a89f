// Types are recognised by their spelling, and without exceptions a wrong one ends the process.
// RUN: %weft_cxx -std=c++17 -fno-exceptions -I%S/Inputs %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
// CHECK: weft: advice on take({{.*}}) took argument 1 for unsigned long; use its type, which is unsigned long long
#include "expect.h"

#include <utility>
#include <weft/advice.hpp>

struct Incomplete;
namespace {
struct Hidden {};
} // namespace

template <class... Types> struct Checker {
  static void check(weft::Call &call) {
    size_t index = 0;
    EXPECT((call.function().takes<Types>(index++) && ...));
    call.arg<unsigned long>(1);
  }
};

using Pair = std::pair<std::string, long>;
using Three = int[3];

void take(Hidden, unsigned long long, void (*)(int), Incomplete *, std::string_view, Three &,
          const Pair &) {}

int main() {
  using Expected = Checker<Hidden, unsigned long long, void (*)(int), Incomplete *,
                           std::string_view, Three, Pair>;
  const weft::Advice advice = weft::before("take", Expected::check);
  Three three;
  take({}, 0, nullptr, nullptr, {}, three, {});
}
