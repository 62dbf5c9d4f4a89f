// Calls that average a microsecond, whose events are nanoseconds apart.
#include <stdio.h>
#include <stdlib.h>

static volatile unsigned sink;

__attribute__((noinline)) static void descend(int levels) {
  if (levels > 0)
    descend(levels - 1);
  sink += levels;
}

int main(int argc, char **argv) {
  for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; --rounds)
    for (int levels = 100; levels < 500; ++levels)
      descend(levels);
  printf("%u\n", sink);
}
