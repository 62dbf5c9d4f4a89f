// `calls` sees a call through a weakref, by either name, and gives no warning for one that it hooks.
// RUN: %weft_cc -O2 --weft-calls=getpid,maybe_parent,missing,_exit %s -o %t 2>&1 | count 0
// RUN: %record %t && %replay --bare | FileCheck %s
// CHECK:      main()
// CHECK-NEXT:   getpid()
// CHECK-NEXT:   maybe_parent()
// CHECK-NEXT:   _exit()

#include <unistd.h>

static int maybe_self(void) __attribute__((weakref("getpid")));
static int maybe_parent(void) __attribute__((weakref("getppid")));
static int maybe_missing(void) __attribute__((weakref("missing")));

int main(void) {
  const int self = maybe_self();
  _exit(self == maybe_parent() || (maybe_missing && maybe_missing()));
}
