// Advice beyond each limit is refused with the limit, and fits again once some is detached.
// RUN: %weft_cc %s --weft-scope=target -o %t && %t | FileCheck %s
// REQUIRES: llvm22

// CHECK:      16 fit: cannot advise target(): it has 16 pieces of advice, which is the limit
// CHECK-NEXT: 5 fit: cannot advise target(): it has 5 pieces of advice that keep state, which is
// CHECK-NEXT: 1024 fit: no room for more advice: the limit is 1024 at once; detach some
// CHECK-NEXT: 16 fit:
#include <stdio.h>
#include <weft/weft.h>

enum { MORE_THAN_ANY_LIMIT = 2000 };

void target(void) {}

static void ignore(weft_call *call, void *data) { (void)call, (void)data; }

static void fill(const char *pointcut, unsigned flags) {
  static weft_advice *attached[MORE_THAN_ANY_LIMIT];
  const weft_advice_spec spec = {.pointcut = pointcut, .before = ignore, .flags = flags};
  weft_error error = {""};
  int count = 0;
  while (count < MORE_THAN_ANY_LIMIT && (attached[count] = weft_attach(&spec, &error)))
    ++count;
  target();
  printf("%d fit: %s\n", count, error.message);
  while (count > 0)
    weft_detach(attached[--count]);
}

int main(void) {
  fill("target", 0);
  fill("target", WEFT_KEEPS_STATE);
  fill("not_loaded_yet", WEFT_ALLOW_UNMATCHED);
  fill("target", 0);
}
