// Arguments and results of every kind pass through every kind of gate unchanged, and are counted.
// RUN: %weft_cc -O0 %s -o %t && %t && %record %t && %report | FileCheck %s
// RUN: %weft_cc -O2 %s -o %t && %t && %record %t && %report | FileCheck %s
// RUN: %weft_cc -O2 --weft-light %s -o %t && %t && %record %t && %report | FileCheck %s
// RUN: %record WEFT=trace:dir=%trace,under=main %t
// RUN: %record WEFT=trace:dir=%trace,clock=adaptive %t
// RUN: %weft_cc -Os --weft-light --weft-gate=branch %s -o %t && %t && %record %t
// RUN: %report | FileCheck %s

#include <stdarg.h>
#include <stdbool.h>

#define KEPT __attribute__((noinline))

typedef float Floats __attribute__((vector_size(16)));
struct Pair {
  long first, second;
};
struct Mixed {
  double real;
  int whole;
};
struct Block {
  long items[5];
};
struct Aligned {
  _Alignas(64) long item;
};

static volatile long one = 1;

KEPT bool small(bool flag, signed char tiny, unsigned short little) {
  return flag && tiny == -3 && little == 65535;
}

KEPT long spilled(long a, long b, long c, long d, long e, long f, long g, long h, int i, char j) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9L * i + 10L * j;
}

KEPT double reals(double a, double b, double c, double d, double e, double f, double g, double h,
                  float i) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

KEPT struct Pair swapped(struct Pair pair) { return (struct Pair){pair.second, pair.first}; }
KEPT struct Mixed mixed(struct Mixed value) { return (struct Mixed){value.whole, (int)value.real}; }

KEPT struct Block shifted(struct Block left, long by, struct Block right) {
  left.items[0] = right.items[4] + by;
  return left;
}

KEPT long aligned(struct Aligned value) { return value.item; }
KEPT long double extended(long double value) { return value + 0x1p-60L; }
KEPT __int128 wide(long low, __int128 value) { return (value << 64) + low; }
KEPT Floats doubled(Floats values) { return values + values; }

KEPT double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--)
    sum += va_arg(list, double);
  va_end(list);
  return sum;
}

// More calls than one buffer holds, so that the hooks' slow paths run with registers live.
int main(void) {
  int right = 1;
  for (int round = 0; round < 5000; ++round) {
    const long n = one;
    const double x = (double)n;
    const struct Block block =
        shifted((struct Block){{1, 2, 3, 4, n}}, n, (struct Block){{[4] = 7}});
    const struct Pair pair = swapped((struct Pair){n, 2});
    const struct Mixed both = mixed((struct Mixed){x, 5});
    right &= small(n, (signed char)(-3 * n), (unsigned short)-n);
    right &= spilled(n, n, n, n, n, n, n, 2 * n, (int)n * 3, (char)(n * 4)) == 111;
    right &= reals(x, x, x, x, x, x, x, 2 * x, (float)x * 3) == 71;
    right &= pair.first == 2 && pair.second == 1 && both.real == 5 && both.whole == 1;
    right &= block.items[0] == 8 && block.items[4] == 1;
    right &= aligned((struct Aligned){n}) == 1 && extended(x) - 1 == 0x1p-60L;
    right &= wide(n, n) == ((__int128)1 << 64) + 1;
    right &= doubled((Floats){1, 2, 3, (float)x})[3] == 2 && variadic(2, x, 0.5) == 1.5;
  }
  return !right;
}

// CHECK-COUNT-11: {{ 5,?000 }}
