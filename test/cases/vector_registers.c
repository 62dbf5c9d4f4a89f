// Vectors of every width fill the argument registers, also on the calls that refill a buffer.
// EXIT: 0
// CALLS: mix_16 20000
#include <stdio.h>

#define DEFINE(bytes, attributes)                                                                  \
  typedef double vector_##bytes __attribute__((vector_size(bytes)));                               \
  __attribute__((noinline)) attributes vector_##bytes mix_##bytes(                                 \
      vector_##bytes a, vector_##bytes b, vector_##bytes c, vector_##bytes d, vector_##bytes e,    \
      vector_##bytes f, vector_##bytes g, vector_##bytes h) {                                      \
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;                              \
  }                                                                                                \
  attributes static void check_##bytes(void) {                                                     \
    vector_##bytes v;                                                                              \
    int wrong = 0;                                                                                 \
    for (int round = 0; round < 20000; round++) {                                                  \
      for (int lane = 0; lane < (bytes) / 8; lane++)                                               \
        v[lane] = round + lane;                                                                    \
      vector_##bytes sum = mix_##bytes(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);        \
      for (int lane = 0; lane < (bytes) / 8; lane++)                                               \
        wrong += sum[lane] != 36 * v[lane] + 168;                                                  \
    }                                                                                              \
    printf("%d bytes: %d wrong\n", bytes, wrong);                                                  \
  }

DEFINE(16, )
#ifdef __x86_64__
DEFINE(32, __attribute__((target("avx"))))
DEFINE(64, __attribute__((target("avx512f"))))
#endif

int main(void) {
  check_16();
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx"))
    check_32();
  if (__builtin_cpu_supports("avx512f"))
    check_64();
#endif
}
