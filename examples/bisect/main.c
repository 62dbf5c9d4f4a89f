// A test that passes at -O0 and fails at -O2, for `weft bisect` to explain.
#include "quota.h"

#include <limits.h>
#include <stdio.h>

int main(void) {
  if (addToQuota(INT_MAX - 100, 4000) == -1)
    return 0;
  puts("an overflowing quota was accepted");
  return 1;
}
