// A function that overhead= has dropped stays dropped when its library is loaded again.
// RUN: %fresh
// RUN: %weft_cc -O2 --weft-light -DLIBRARY -shared -fPIC %s -o library.so
// RUN: %weft_cc -O2 --weft-light %s -o program
// RUN: env WEFT=trace:overhead=3%%,dir=out ./program
// RUN: trace-dump report --format=json out | python3 -c "import json, sys; \
// RUN:   calls = {row['name']: row['calls'] for row in json.load(sys.stdin)['functions']}; \
// RUN:   assert calls['work'] == 300 and calls['tiny'] < 60_000, calls"
#ifdef LIBRARY

static volatile int sink;

__attribute__((noinline)) static void tiny(void) { sink++; }

void work(void) {
  for (int call = 0; call < 100000; ++call)
    tiny();
  sink++;
}

#else

#include <dlfcn.h>

int main(void) {
  for (int load = 0; load < 300; ++load) {
    void *library = dlopen("./library.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, "work"))();
    dlclose(library);
  }
}

#endif
