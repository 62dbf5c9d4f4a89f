// `sample` leaves the loader as it is, and still names the code of a plugin whose file is overwritten
// by another build and then deleted, in a program that changes folder.
// REQUIRES: llvm22
// RUN: %fresh && mkdir plugins
// RUN: %clang -O2 -g -shared -fPIC %S/Inputs/plugin.c -o plugins/first.so
// RUN: %clang -O2 -g -shared -fPIC -DNAME=other -DHELPER=otherHelper %S/Inputs/plugin.c -o plugins/other.so
// RUN: %weft_cc --weft-light -O2 -g %s -o program
// RUN: ./program > plain && env WEFT=sample:to=run.folded ./program 2>errors | diff plain -
// RUN: FileCheck %s < run.folded && count 0 < errors
// CHECK-DAG: ;useBuild;first;firstHelper [[#]]
// CHECK-DAG: ;useBuild;other;otherHelper [[#]]
#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void useBuild(const char *name) {
  char command[64];
  snprintf(command, sizeof command, "cat plugins/%s.so > plugin.so", name);
  assert(system(command) == 0);
  void *library = dlopen("./plugin.so", RTLD_NOW);
  assert(chdir("plugins") == 0);
  void (*function)(long) = (void (*)(long))dlsym(library, name);
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 8;)
    function(1000000);
  dlclose(library);
  assert(chdir("..") == 0);
}

int main(void) {
  useBuild("first");
  useBuild("other");
  unlink("plugin.so");
  printf("the loader's notification function: %lx\n", *(const unsigned long *)_r_debug.r_brk);
}
