// What no pointcut selects, with the reason for each.
// RUN: %weft_cxx --weft-scope=all -Rpass=weft -Rpass-missed=weft -fno-caret-diagnostics \
// RUN:   -c %s -o %t.o 2>&1 | FileCheck %s

__attribute__((naked)) void bare() { asm("ret"); }
// CHECK-DAG: skipped bare: it is naked

static void chosen() {}
extern "C" void *choose() { return reinterpret_cast<void *>(chosen); }
void dispatched() __attribute__((ifunc("choose")));
// CHECK-DAG: skipped choose: it is an ifunc resolver
// CHECK-DAG: wove chosen

struct Left {
  virtual void left();
};
struct Right {
  virtual void right();
};
struct Both : Left, Right {
  Both() noexcept;
  void right() override;
};
Both::Both() noexcept = default;
void Both::right() {}
// CHECK-DAG: skipped {{.*}}Both::right{{.*}}: it is a thunk
// CHECK-DAG: wove Both::right
// CHECK-DAG: skipped Both::Both: it only forwards to another variant of itself
// CHECK-DAG: wove Both::Both

Both global;
// CHECK-DAG: skipped __cxx_global_var_init: the compiler made it

namespace weft {
inline void helper() {}
} // namespace weft
void (*const Kept[])() = {weft::helper, [] {}};
void use(int index) { Kept[index](); }
// CHECK-DAG: skipped weft::helper: it is part of Weft
// CHECK-DAG: skipped {lambda#1}::__invoke: the compiler made it
