// A program with what linkers treat specially: an inline function in two files, two functions with
// the same code, virtual ones, and one that nothing calls. None is inlined, so that light weaving
// sees the same calls as exact.
#pragma once

#define KEPT __attribute__((noinline))

extern volatile int work;

KEPT inline int shared(int value) { return value + work; }

struct Shape {
  virtual int area() const = 0;
};

const Shape &pick(int index);
int left(int value);
int right(int value);
int check(int value);
