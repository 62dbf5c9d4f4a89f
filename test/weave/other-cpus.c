// Light weaving compiles for AArch64 with a NOP, and for any other CPU with a test of the state.
// DEFINE: %{compile} = %clang -fplugin=%plugin -fpass-plugin=%plugin -fplugin-arg-weft-light=all -O2 %s
// RUN: %{compile} --target=aarch64-linux-gnu -mbranch-protection=bti -c -o %t.o
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=ARM
// RUN: %{compile} --target=riscv64-linux-gnu -c -o %t.o
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=PORTABLE
// RUN: %{compile} --target=i686-linux-gnu -c -o %t.o
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=PORTABLE

int next(int n) { return n + 1; }

// ARM:      <next>:
// ARM-NEXT: d503245f
// ARM-NEXT: d503201f

// PORTABLE: U __weft_enter
// PORTABLE: U __weft_leave
