// Variadic integer and floating-point arguments fill the registers and spill to the stack.
// EXIT: 0
// CALLS: sum_pairs 10000
// CALLS: sum_list 10000
// PARENT: sum_list sum_pairs
#include <stdarg.h>
#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) double sum_list(int pairs, va_list list) {
  double sum = 0;
  for (int i = 0; i < pairs; i++) {
    int weight = va_arg(list, int);
    sum += weight * va_arg(list, double);
  }
  sink++;
  return sum;
}

__attribute__((noinline)) double sum_pairs(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = sum_list(pairs, list);
  va_end(list);
  sink++;
  return sum;
}

int main(void) {
  int wrong = 0;
  for (int i = 0; i < 10000; i++)
    wrong += sum_pairs(10, i, 1.0, 2, 0.5, 3, 1.5, 4, 2.5, 5, 3.5, 6, 4.5, 7, 5.5, 8, 6.5, 9, 7.5,
                       10, 8.5) != i + 303.0;
  printf("wrong %d\n", wrong);
  return wrong != 0;
}
