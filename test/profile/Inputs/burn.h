// Uses CPU time in the function that it stands in.
#pragma once

static volatile unsigned sink;

// A unit takes a millisecond or two. Reading the CPU clock instead would end the thread's turn on a
// busy machine, just before each of the kernel's ticks.
#define BURN(units)                                                                                \
  for (long round = 0, value = 3; round < (units) * 1000000L; ++round)                             \
  sink = value = (long)((unsigned long)value * value + 1)

#define KEPT __attribute__((noinline))
