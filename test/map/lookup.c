// Look-ups follow the loader without a subscription, and never answer from the wrong file.
// RUN: %fresh
// RUN: %clang -O2 -g -shared -fPIC %S/Inputs/plugin.c -o libplugin.so
// RUN: %clang -O2 -g -shared -fPIC -DNAME=other -DHELPER=otherHelper %S/Inputs/plugin.c -o next.so
// RUN: cp libplugin.so last.so && cp libplugin.so spare.so
// RUN: %clang -O2 -g %s %runtime -o lookup && ./lookup | FileCheck %s

// RUN: %weft_cc -O2 -g %root/examples/code_map.c -o example
// RUN: ./example | FileCheck %s --check-prefix=EXAMPLE
// EXAMPLE:      bytes of greet are in main
// EXAMPLE:      in greet, line 23
// EXAMPLE-NEXT: in main, line 36
#include <weft/code.h>

#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static const weft_code_function *print(const void *address) {
  weft_code_frame frames[4];
  weft_error error;
  const size_t depth = weft_code_lookup((uintptr_t)address, frames, 4, &error);
  puts(depth ? frames[depth - 1].function->name : error.message);
  return depth ? frames[depth - 1].function : NULL;
}

int main(void) {
  // CHECK: first
  void *library = dlopen("./libplugin.so", RTLD_NOW);
  print(dlsym(library, "first"));
  dlclose(library);

  // Another build under the same name, most likely at the same address.
  // CHECK-NEXT: other
  rename("next.so", "libplugin.so");
  library = dlopen("./libplugin.so", RTLD_NOW);
  void *last = dlopen("./last.so", RTLD_NOW);
  rename("spare.so", "last.so");
  assert(chdir("/") == 0);
  const weft_code_function *other = print(dlsym(library, "other"));

  // CHECK-NEXT: last.so was replaced or deleted after it was loaded
  print(dlsym(last, "first"));
  // CHECK-NEXT: the address is outside the code of {{.*}}libplugin.so
  print(dlsym(library, "sink"));

  weft_code_filter *filter = weft_code_filter_new("binary:libplugin*&file:plugin.c", NULL);
  // CHECK-NEXT: main
  assert(weft_code_filter_matches(filter, other) && !weft_code_filter_matches(filter, print(main)));
  weft_code_filter_free(filter);
}
