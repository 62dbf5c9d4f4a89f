// A library that knows nothing of Weft. Two builds differ only in their functions' names.
#include <stdio.h>

#ifndef NAME
#define NAME first
#define HELPER firstHelper
#endif

volatile unsigned sink;

static inline __attribute__((always_inline)) void HELPER(long rounds) {
  for (long round = 0; round < rounds; ++round)
    sink = sink * 3 + 1;
}

void NAME(long rounds) { HELPER(rounds); }

#ifdef TALK
__attribute__((constructor)) static void begin(void) { puts("constructor"); }
__attribute__((destructor)) static void end(void) { puts("destructor"); }
#endif
