// Loading a library again and again takes no more memory, dormant or under a ring, nor more disk.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so && %weft_cc %s -o reloads
// RUN: ./reloads 1000
// RUN: env WEFT=trace:ring=256K,dir=few ./reloads 100 && env WEFT=trace:ring=256K,dir=many ./reloads 1000
// RUN: test $(du -sk many | cut -f1) -le $((256 + $(du -sk few | cut -f1)))
// RUN: trace-dump report --format=csv many | grep plugin_function_0000 | grep -w 1100
#include "Inputs/guest.h"

#include <dlfcn.h>

static void reload(int times) {
  while (times-- > 0) {
    void *const plugin = dlopen("./plugin.so", RTLD_NOW);
    EXPECT(plugin && ((int (*)(int))dlsym(plugin, "plugin_function_0000"))(1) == 2);
    EXPECT(dlclose(plugin) == 0);
  }
}

// The ring's own pages are a file's, and so are left out.
static long private_kib(void) {
  FILE *const status = fopen("/proc/self/status", "r");
  long kib = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    sscanf(line, "RssAnon: %ld", &kib);
  fclose(status);
  EXPECT(kib > 0);
  return kib;
}

int main(int argc, char **argv) {
  reload(100);
  const long before = private_kib();
  reload(atoi(argv[1]));
  EXPECT(private_kib() - before < 64);
}
