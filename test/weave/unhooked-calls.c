// The compiler says where `calls` cannot hook a call, and that does not stop a -Werror build.
// RUN: %weft_cc -Werror --weft-calls=_setjmp,printf,alloca,isnan,atoi,puts,fopen %s -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: %weft_cc -Werror --weft-calls=system %s -o %t.all 2>&1 | count 0
// RUN: %weft_cc -w --weft-calls=alloca %s -o %t.quiet 2>&1 | count 0

// No message advises a flag that was given.
// RUN: env WEFT=profile:fopen,fclose %t 2>&1 | FileCheck %s --check-prefix=RUN-TIME
// RUN-TIME: 'fopen' matched nothing; it is not woven, and woven code makes no call to it that could be hooked
// RUN-TIME: 'fclose' matched nothing; {{.*}} --weft-calls=fclose

#include <alloca.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

// CHECK-DAG: warning: weft: a call to printf is not hooked: it may be made through a pointer, and it is variadic
int (*print)(const char *, ...) = printf;

// CHECK-DAG: unhooked-calls.c:[[@LINE+1]]:5: warning: weft: a call to atoi is not hooked: it is a guaranteed tail call
int parse(const char *text) { __attribute__((musttail)) return atoi(text); }

// CHECK-DAG: unhooked-calls.c:[[@LINE+1]]:5: warning: weft: a call to _setjmp is not hooked: it returns twice
int main(int count, char **words) {
  jmp_buf place;
  if (setjmp(place))
    return 1;
  // CHECK-DAG: unhooked-calls.c:[[@LINE+1]]:16: warning: weft: a call to alloca is not hooked
  char *room = alloca(8);
  // CHECK-DAG: unhooked-calls.c:[[@LINE+1]]:19: warning: weft: a call to isnan is not hooked
  return !room || isnan(count * 1.0);
}
