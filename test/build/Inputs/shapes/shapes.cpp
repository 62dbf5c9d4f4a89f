#include "shapes.h"

volatile int work = 1;

struct Square : Shape {
  KEPT int area() const override { return shared(4); }
};

struct Circle : Shape {
  KEPT int area() const override { return 3 * work; }
};

static const Square square;
static const Circle circle;

KEPT const Shape &pick(int index) {
  if (index % 3 == work)
    return circle;
  return square;
}

KEPT int left(int value) { return value * work + 7; }
KEPT int right(int value) { return value * work + 7; }
KEPT int neverCalled(int value) { return value * work - 11; }

KEPT int check(int value) {
#ifdef __EXCEPTIONS
  if (value > work)
    throw value;
#endif
  return value * work;
}
