// Tags select, and WEFT_SKIP and no_instrument_function beat any scope. GCC ignores the marks.
// RUN: %weft_cxx --weft-scope='tag:io,skipped,bare,Hidden::*' -Rpass=weft -Rpass-missed=weft \
// RUN:   -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: g++ -Werror -fsyntax-only -I%root/include %s
#include <weft/annotations.h>

WEFT_TAG("io") void flush();
void flush() {}
// CHECK-DAG: wove flush (exact)

WEFT_TAG("iota") void count() {}
// CHECK-DAG: skipped count: it is out of scope

template <class T> struct WEFT_TAG("io") Pipe {
  struct End {
    void close() {}
  };
};
template struct Pipe<int>;
// CHECK-DAG: wove Pipe<int>::End::close (exact)

WEFT_SKIP void skipped() {}
// CHECK-DAG: skipped skipped: it is marked WEFT_SKIP

struct WEFT_SKIP Hidden {
  void method();
};
void Hidden::method() {}
// CHECK-DAG: skipped Hidden::method: it is marked WEFT_SKIP

__attribute__((no_instrument_function)) void bare() {}
// CHECK-DAG: skipped bare: it is marked no_instrument_function
