#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, strerror(errno)), _Exit(1)))

static inline void step(void) { __asm__ volatile(""); }

// Enough calls to fill several buffers.
__attribute__((noinline, unused)) static void work(void) {
  for (int index = 0; index < 20000; ++index)
    step();
}
