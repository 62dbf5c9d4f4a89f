// The linker drops dead functions and keeps the sites of live ones. Folding merges no two of them.
// DEFINE: %{build} = %weft_cc -O2 %s -o %t -ffunction-sections -Wl,--gc-sections
// DEFINE: %{check} = llvm-nm %t | not grep ' dead$' && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %{build} -fuse-ld=bfd && %{check}
// RUN: %{build} -fuse-ld=mold -Wl,--icf=all && %{check}
// RUN: %{build} -fuse-ld=lld -Wl,--icf=all && %{check}
// RUN: %{build} --weft-light -fuse-ld=bfd -Wl,-z,start-stop-gc && %{check}
// RUN: %{build} --weft-light -fuse-ld=lld -Wl,--icf=all && %{check}
// RUN: %{build} --weft-light -fuse-ld=lld -flto && %{check}
// RUN: %{build} --weft-light -fuse-ld=lld -flto=thin && %{check}

static volatile int sink;

void dead(void) { sink = 2; }
__attribute__((noinline)) void first(void) { sink = 1; }
__attribute__((noinline)) void second(void) { sink = 1; }

int main(void) {
  first();
  second();
  return 0;
}

// CHECK:      main
// CHECK-NEXT: first
// CHECK-NEXT: second
