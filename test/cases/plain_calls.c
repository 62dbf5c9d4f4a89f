// Control case: direct, indirect and recursive calls with nothing unusual.
// EXIT: 0
// CALLS: run_all 1
// CALLS: square 10
// CALLS: twice 10
// CALLS: fibonacci 177
// PARENT: square run_all
// PARENT: twice run_all
#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) int square(int n) {
  sink++;
  return n * n;
}
__attribute__((noinline)) int twice(int n) {
  sink++;
  return n + n;
}

__attribute__((noinline)) int fibonacci(int n) {
  int value = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  sink++;
  return value;
}

__attribute__((noinline)) int run_all(void) {
  int (*volatile indirect)(int) = twice;
  int total = fibonacci(10);
  for (int i = 0; i < 10; i++)
    total += square(i) + indirect(i);
  sink++;
  return total;
}

int main(void) {
  int total = run_all();
  printf("total %d\n", total);
  return total != 430;
}
