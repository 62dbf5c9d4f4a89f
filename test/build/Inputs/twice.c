#include <stdio.h>

static int twice(int value) { return 2 * value; }
static int thrice(int value) { return 3 * value; }

int main(void) {
  printf("%d\n", twice(1) + twice(2) + thrice(3));
  return 0;
}
