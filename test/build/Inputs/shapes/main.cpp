#include "shapes.h"

#include <stdio.h>

KEPT static int checked(int value) {
#ifdef __EXCEPTIONS
  try {
    return check(value);
  } catch (int thrown) {
    return thrown;
  }
#else
  return check(value);
#endif
}

int main() {
  int sum = shared(work) + left(work);
  for (int index = 0; index < 3; ++index)
    sum += pick(index).area() + right(index) + checked(index);
  printf("%d\n", sum);
  return sum == 50 ? 0 : 1;
}
