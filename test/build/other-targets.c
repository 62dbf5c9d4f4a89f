// Code for a target that has no runtime is compiled as plain Clang would, with a remark.
// DEFINE: %{target} =
// DEFINE: %{same} = %clang -O2 %{target} -S %s -o %t.plain && \
// DEFINE:   %weft_cc -O2 -Werror %{target} -S %s -o %t.woven 2>&1 | FileCheck %s && cmp %t.plain %t.woven && \
// DEFINE:   %weft_cc -O2 --weft-light %{target} -S %s -o %t.woven && cmp %t.plain %t.woven
// CHECK: remark: weft: nothing is woven, since code for {{.*}} cannot use the runtime

// REDEFINE: %{target} = -target bpf
// RUN: %{same}
// REDEFINE: %{target} = --target=wasm32
// RUN: %{same}
// REDEFINE: %{target} = --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib
// RUN: %{same}
// REDEFINE: %{target} = -x cuda --cuda-device-only -nocudainc -nocudalib -cuid=1 -Wno-unknown-cuda-version
// RUN: %{same}
// REDEFINE: %{target} = --target=x86_64-w64-mingw32
// RUN: %{same}
// REDEFINE: %{target} = --target=arm64-apple-macos
// RUN: %{same}
// REDEFINE: %{target} = --target=x86_64-linux-gnu -mx32
// RUN: %{same}

// The wrappers link no runtime for it.
// RUN: %weft_cc %{target} -fuse-ld=lld -nostdlib -Wl,-e,twice %s -o %t.x32
// RUN: %weft_cc --target=wasm32 -nostdlib -Wl,--no-entry %s -o %t.wasm

// The pass leaves such IR alone too.
// RUN: %clang -target bpf -S -emit-llvm %s -o - | opt -load-pass-plugin=%plugin -passes=weft -S | not grep __weft

#ifdef __CUDA__
__attribute__((device))
#endif
int twice(int value) {
  return 2 * value;
}
