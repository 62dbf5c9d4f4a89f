// Makes argv[1] brief calls under main and phase, and then ends as argv[2] says.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

__attribute__((noinline)) void first(void) { sink++; }
__attribute__((noinline)) void brief(void) { sink++; }
__attribute__((noinline)) void last(void) { sink++; }

__attribute__((noinline)) void phase(long calls, const char *ending) {
  for (long call = 0; call < calls; ++call)
    brief();
  last();
  if (strcmp(ending, "kill") == 0)
    raise(SIGKILL);
}

int main(int argc, char **argv) {
  first();
  phase(argc > 1 ? strtol(argv[1], NULL, 10) : 1, argc > 2 ? argv[2] : "return");
  sink++;
}
