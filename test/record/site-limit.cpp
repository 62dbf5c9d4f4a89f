// A binary with more sites than there are ids is refused unread, and the rest is traced as before.
// RUN: %weft_cxx -std=c++20 -I%root --weft-scope=main,after %s -o %t
// RUN: %record %t 2>&1 | FileCheck %s && %replay --bare | FileCheck %s --check-prefix=TRACE
// REQUIRES: llvm22

// CHECK: is not hooked: {{.*}} woven functions, which is the limit
// TRACE: after()
#include "common/format/Format.h"
#include "runtime/entry/Hooks.h"

void after() {}

int main() {
  // It only claims to have that many, as a real one would take gigabytes.
  static const weft::Site first{};
  const std::uintptr_t end =
      reinterpret_cast<std::uintptr_t>(&first) + sizeof first * weft::format::MaxFunctionId;
  __weft_add_binary(weft::WeaveVersion, &first, reinterpret_cast<const weft::Site *>(end));
  after();
}
