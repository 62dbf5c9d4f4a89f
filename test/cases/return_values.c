// Results come back in register pairs, on the x87 stack and through a hidden pointer.
// EXIT: 0
// CALLS: make_longs 5000
// CALLS: make_doubles 5000
// CALLS: make_block 5000
// CALLS: make_extended 5000
// CALLS: make_complex 5000
// PARENT: make_block main
#include <complex.h>
#include <stdio.h>

struct longs {
  long a, b;
};
struct doubles {
  double a, b;
};
struct block {
  long items[9];
};
static volatile int sink;

__attribute__((noinline)) struct longs make_longs(long n) {
  sink++;
  return (struct longs){n + 1, -n};
}

__attribute__((noinline)) struct doubles make_doubles(double a, double b) {
  sink++;
  return (struct doubles){a + b, a - b};
}

__attribute__((noinline)) struct block make_block(long n) {
  sink++;
  return (struct block){{[0] = n, [8] = n * 3}};
}

__attribute__((noinline)) long double make_extended(long double n) {
  sink++;
  return n + 0x1p-50L;
}

__attribute__((noinline)) long double complex make_complex(long double n) {
  sink++;
  return __builtin_complex(n, n / 2);
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < 5000; i++) {
    struct longs l = make_longs(i);
    struct doubles d = make_doubles(i, 0.25);
    struct block b = make_block(i);
    long double complex c = make_complex(i);
    wrong += l.a != i + 1 || l.b != -i;
    wrong += d.a != i + 0.25 || d.b != i - 0.25;
    wrong += b.items[0] != i || b.items[8] != i * 3;
    wrong += creall(c) != i || cimagl(c) != i / 2.0L;
    wrong += make_extended(i) - i != 0x1p-50L;
  }
  printf("wrong %d\n", wrong);
  return wrong != 0;
}
