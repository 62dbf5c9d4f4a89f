// Calls a function of two integers, and one of a string on the heap, as often as it is told to.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int add(int left, int right) { return (left + right) & 0xffff; }
__attribute__((noinline)) int letter(const char *text, int index) { return text[index & 7]; }

int main(int argc, char **argv) {
  const int adds = argc > 1 ? atoi(argv[1]) : 0;
  const int letters = argc > 2 ? atoi(argv[2]) : 0;
  char *const text = strdup("a ripe pear");
  int total = 0;
  for (int index = 0; index < adds; ++index)
    total = add(total, index);
  for (int index = 0; index < letters; ++index)
    total += letter(text, index);
  printf("%d\n", total);
  free(text);
}
