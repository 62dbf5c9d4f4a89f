// A twin has its function's target features, so it looks for vectors where the function does.
// REQUIRES: x86_64
// RUN: %weft_cc -O2 %s -o %t && %record %t
// RUN: %weft_cc -O2 --weft-light %s -o %t && %record %t

typedef double Doubles __attribute__((vector_size(32)));

static volatile double one = 1;

__attribute__((target("avx"), noinline)) Doubles doubled(Doubles values) { return values + values; }

__attribute__((target("avx"))) static int isWrong(void) {
  int wrong = 0;
  for (int round = 0; round < 10000; ++round)
    wrong |= doubled((Doubles){0, 0, 0, one})[3] != 2;
  return wrong;
}

int main(void) { return __builtin_cpu_supports("avx") && isWrong(); }
