// A crash report may test memory as Redis's does: it overwrites each anonymous mapping with
// patterns, calls woven functions meanwhile, and compares. Hooks must neither crash nor write there.
//
// The kernel kills even a plain program that it preempts while the rseq area in its TLS is garbage.
// RUN: export GLIBC_TUNABLES=glibc.pthread.rseq=0
// RUN: %weft_cc -O2 %s -o %t && %t && %record timeout 20 %t && %report | FileCheck %s
// RUN: %record WEFT=trace:dir=%trace,clock=adaptive timeout 20 %t
// RUN: %weft_cc -O2 --weft-light %s -o %t && %t && %record timeout 20 %t && %report | FileCheck %s
// RUN: %record WEFT=trace:dir=%trace,clock=adaptive timeout 20 %t
// RUN: %weft_cc -O2 --weft-light --weft-gate=branch %s -o %t && %t && %record timeout 20 %t
// RUN: %weft_cc -O2 -fpatchable-function-entry=1 %s -o %t && %t && %record timeout 20 %t
//
// CHECK: afterwards

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum { Patterns = 5, MaxWords = 1 << 13, MaxMappings = 256 };
typedef volatile uint64_t Word;

// So that the sites' states lie in an anonymous mapping, as in any large program.
char table[1 << 16];

KEPT uint64_t pattern(int kind, const Word *place) {
  const uint64_t address = (uintptr_t)place;
  const uint64_t values[Patterns] = {address, address * 0x9e3779b97f4a7c15, 0, ~0ULL,
                                     address & 8 ? 0xaaaaaaaaaaaaaaaa : 0x5555555555555555};
  return values[kind];
}

// Its entry finds the memory as it was, and its return finds it overwritten.
KEPT void fill(Word *words, size_t count, uint64_t value, uint64_t step, size_t period) {
  for (size_t index = 0; index < count; index++)
    words[index] = value + index % period * step;
}

KEPT int test(Word *words, size_t count) {
  uint64_t saved[MaxWords];
  int errors = 0;
  for (size_t index = 0; index < count; index++)
    saved[index] = words[index];
  for (int kind = 0; kind < Patterns; kind++) {
    const uint64_t step = pattern(kind, words + 1) - pattern(kind, words);
    const size_t period = kind == Patterns - 1 ? 2 : count;
    fill(words, count, pattern(kind, words), step, period);
    const uint64_t value = pattern(kind, words);
    for (size_t index = 0; index < count; index++)
      errors += words[index] != value + index % period * step;
  }
  for (size_t index = 0; index < count; index++)
    words[index] = saved[index];
  return errors;
}

KEPT void afterwards(void) { table[1] = 1; }

int main(void) {
  Word *from[MaxMappings], *to[MaxMappings];
  int mappings = 0;
  char line[512];
  FILE *maps = fopen("/proc/self/maps", "r");
  while (mappings < MaxMappings && fgets(line, sizeof line, maps))
    if (strstr(line, " rw") && strstr(line, " 00:00 ") && !strstr(line, "stack"))
      mappings += sscanf(line, "%p-%p", (void **)(from + mappings), (void **)(to + mappings)) == 2;

  int errors = 0;
  for (int index = 0; index < mappings; index++) {
    // The ends of a mapping hold what matters.
    const size_t words = to[index] - from[index], count = words < MaxWords ? words : MaxWords;
    errors += test(from[index], count) + test(to[index] - count, count);
  }
  afterwards();
  return errors != 0 || mappings == 0;
}
