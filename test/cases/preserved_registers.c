// Callers keep values in the registers that an unusual calling convention promises to preserve.
// NEEDS: preserve-all Clang has these conventions only for x86-64 and AArch64
// EXIT: 0
// CALLS: keep_most 20000
// CALLS: keep_all 20000
#include <stdio.h>

static volatile long sink;
static volatile double step = 1;

__attribute__((noinline, preserve_most)) void keep_most(long value) { sink = value; }

__attribute__((noinline, preserve_all)) void keep_all(long value) { sink = value; }

int main(void) {
  unsigned long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10;
  for (int round = 0; round < 20000; round++) {
    keep_most(round);
    a += j, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j += i * 3;
  }
  double x = 0, y = 0, z = 0;
  for (int round = 0; round < 20000; round++) {
    keep_all(round);
    x += step, y += x, z += y;
  }
  printf("%lx %f\n", a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j, x + y + z);
}
