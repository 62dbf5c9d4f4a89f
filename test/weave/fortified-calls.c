// An armed call keeps _FORTIFY_SOURCE's check, and advice may still give it a larger buffer.
// DEFINE: %{check} = -O2 --weft-calls=memcpy,strcpy %s -o %t && %record %t && %t advised too \
// DEFINE:   && %record not --crash %t overflow 2>&1 | FileCheck %s
// RUN: %weft_cc -D_FORTIFY_SOURCE=2 %{check}
// RUN: %weft_cc -D_FORTIFY_SOURCE=3 -g %{check}
// CHECK: buffer overflow detected

#include <string.h>
#include <weft/weft.h>

static char small[8], large[32];
static const char text[] = "more than eight bytes";

static void redirect(weft_call *call, void *data) {
  *(void **)weft_call_argument(call, 0, NULL, NULL) = large;
}

int main(int count, char **words) {
  if (count == 3 &&
      !weft_attach(&(weft_advice_spec){.pointcut = "memcpy", .before = redirect}, NULL))
    return 1;
  memcpy(small, text, 5 * (size_t)count);
  return (count == 3 ? large : small)[0] != 'm';
}
