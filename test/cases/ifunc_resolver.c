// An ifunc resolver and its helper run while the dynamic loader is still relocating.
// NEEDS: ifunc musl has none, and GNU ld cannot link this one for i686
// EXIT: 0
// CALLS: scale_fast 5
// CALLS: scale_slow 0
// PARENT: scale_fast main
#include <stdio.h>

typedef int Scale(int);
static volatile int sink, prefer_slow;

__attribute__((noinline)) static int scale_fast(int n) {
  sink++;
  return n << 2;
}
__attribute__((noinline)) static int scale_slow(int n) {
  sink--;
  return n + n + n + n;
}

// These two run before any constructor, so they have no CALLS lines.
__attribute__((noinline)) static int wants_slow(void) { return prefer_slow; }

__attribute__((noinline)) Scale *resolve_scale(void) {
  return wants_slow() ? scale_slow : scale_fast;
}

int scale(int n) __attribute__((ifunc("resolve_scale")));

int main(void) {
  int total = 0;
  for (int i = 0; i < 5; i++)
    total += scale(i);
  printf("total %d\n", total);
  return total != 40 || sink != 5;
}
