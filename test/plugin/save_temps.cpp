// -save-temps splits a compilation into processes. Source facts still count, and nothing is woven
// twice.
// RUN: %fresh
// DEFINE: %{clang} = %clangxx -O2 -fplugin=%plugin -fplugin-arg-weft-scope=class:Base+ -c %s
// RUN: %{clang} -o direct.o && llvm-size -A direct.o | grep weft_sites > expected
// RUN: %{clang} -save-temps -o alone.o && llvm-size -A alone.o | grep weft_sites | diff -b expected -
// RUN: %{clang} -save-temps -fpass-plugin=%plugin -o both.o
// RUN: llvm-size -A both.o | grep weft_sites | diff -b expected -

// RUN: %{clang} -save-temps -fpass-plugin=%plugin -fplugin-arg-weft-light -o light.o
// RUN: llvm-size -A light.o | grep weft_sites | diff -b expected -
// RUN: not %{clang} -save-temps -fplugin-arg-weft-light 2>&1 | FileCheck %s
// CHECK: error: weft: light weaving {{.*}} add -fpass-plugin=

// The later processes neither refuse the options that the wrapper hands them, nor weave by default.
// RUN: echo class:Base+ > rules && %weft_cxx -O2 -save-temps --weft-scope=@rules -MD -c %s -o wrapped.o
// RUN: llvm-size -A wrapped.o | grep weft_sites | diff -b expected -
// RUN: %clangxx -save-temps -fplugin=%plugin -fpass-plugin=%plugin -fplugin-arg-weft-scope=none -c %s -o none.o
// RUN: llvm-nm none.o > symbols && not grep __weft symbols

// The rules file is a dependency wherever the preprocessor runs alone.
// RUN: grep '/rules\b' wrapped.d && %weft_cxx --weft-scope=@rules -MM %s | grep '/rules\b'

struct Base {};
struct Derived : Base {
  int get();
};
int Derived::get() { return 1; }
int unrelated() { return 2; }
