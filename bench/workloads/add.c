// Calls a function of two integers, and one of a string on the heap, as often as it is told to.
//
//   add ADDS [LETTERS [own|shared]]
//
// With a third argument a second thread does it, on a string of its own or on the main thread's.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int add(int left, int right) { return (left + right) & 0xffff; }
__attribute__((noinline)) int letter(const char *text, int index) { return text[index & 7]; }

static int adds, letters;

static void *run(void *shared) {
  char *const text = shared ? shared : strdup("a ripe pear");
  int total = 0;
  for (int index = 0, end = adds; index < end; ++index)
    total = add(total, index);
  for (int index = 0, end = letters; index < end; ++index)
    total += letter(text, index);
  printf("%d\n", total);
  free(text);
  return NULL;
}

int main(int argc, char **argv) {
  adds = argc > 1 ? atoi(argv[1]) : 0;
  letters = argc > 2 ? atoi(argv[2]) : 0;
  if (argc <= 3)
    return run(NULL) != NULL;
  pthread_t thread;
  char *const shared = strcmp(argv[3], "shared") == 0 ? strdup("a ripe pear") : NULL;
  return pthread_create(&thread, NULL, run, shared) || pthread_join(thread, NULL);
}
