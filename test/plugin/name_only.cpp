// opt weaves by name, takes its options from the environment, and refuses terms that need more.
// RUN: %clangxx -I%root/include -S -emit-llvm %s -o %t.ll
// DEFINE: %{opt} = opt -load-pass-plugin=%plugin -passes=weft,weft -pass-remarks=weft -disable-output %t.ll
// RUN: %{opt} 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not='{{ wove }}'
// RUN: env WEFT_SCOPE=class:shop::Cart %{opt} 2>&1 | FileCheck %s --implicit-check-not='{{ wove }}'

// Clang does the same with IR as its input.
// RUN: %clangxx -fpass-plugin=%plugin -Rpass=weft -c %t.ll -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not='{{ wove }}'

// RUN: not env WEFT_SCOPE=class:shop::Cart+ %{opt} 2>&1 | FileCheck %s --check-prefix=FACTS
// RUN: not env WEFT_LIGHT=tag:io %{opt} 2>&1 | FileCheck %s --check-prefix=FACTS
// FACTS: weft: {{scope: 'class:shop::Cart\+|light: 'tag:io}}' needs facts from the source, {{.*}} -fplugin=

// Clang 22 loads the front end from -fpass-plugin= too, and earlier ones do not.
// RUN: %if !llvm22 %{ not %} env WEFT_SCOPE=class:shop::Cart+ %clangxx -I%root/include \
// RUN:   -fpass-plugin=%plugin -c %s -o %t.o
#include <weft/annotations.h>

namespace shop {
struct Cart {
  Cart() noexcept;
  int size() const;
};
Cart::Cart() noexcept = default;
int Cart::size() const { return 0; }
// CHECK: wove shop::Cart::Cart (exact)
// CHECK: wove shop::Cart::size (exact)

Cart global;
WEFT_SKIP void skipped() {}
void open() {}
// ALL: wove shop::open (exact)
} // namespace shop
