// Subscribers hear of unwoven libraries: at once if late, before their constructors if not, and
// between their destructors and their unmapping.
// REQUIRES: llvm22
// RUN: %fresh
// RUN: %clang -O2 -g -shared -fPIC -DTALK %S/Inputs/plugin.c -o libfirst.so
// RUN: %clang -O2 -g -shared -fPIC -DNAME=second -DHELPER=secondHelper %S/Inputs/plugin.c \
// RUN:   -Wl,--no-as-needed,-rpath,'$ORIGIN' -L. -lfirst -o libsecond.so
// RUN: %clang -O2 -g %s %runtime -Wl,-rpath,'$ORIGIN' -o events
// RUN: ./events 2>&1 | FileCheck %s --match-full-lines
#include <weft/code.h>

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static long loadedRegions;
static volatile char byteOfCode;

static const char *fileName(const weft_code_binary *binary) {
  return strrchr(binary->path, '/') ? strrchr(binary->path, '/') + 1 : binary->path;
}

static bool isOurs(const char *name) { return strstr(name, "first") || strstr(name, "second"); }

static void printBinary(const char *verb, const weft_code_binary *binary) {
  if (isOurs(fileName(binary)))
    printf("%s %s\n", verb, fileName(binary));
}

static void printRegion(const char *verb, const weft_code_region *region) {
  if (!isOurs(fileName(region->function->binary)) || !isOurs(region->function->name))
    return;
  byteOfCode = *(const char *)region->start;
  assert(region->line_count > 0 && region->lines[0].address == region->start);
  weft_code_frame frames[4];
  const size_t depth = weft_code_lookup(region->start, frames, 4, NULL);
  assert(depth > 0 && frames[depth - (region->inlined_into ? 2 : 1)].function == region->function);
  if (region->inlined_into)
    printf("%s %s in %s at line %u\n", verb, region->function->name,
           region->inlined_into->function->name, region->call.line);
  else
    printf("%s %s\n", verb, region->function->name);
}

static void binaryLoaded(const weft_code_binary *binary, void *unused) {
  printBinary("load", binary);
}
static void binaryGone(const weft_code_binary *binary, void *unused) {
  printBinary("unload", binary);
}

static void regionLoaded(const weft_code_region *region, void *unused) {
  ++loadedRegions;
  printRegion("load", region);
}

static void regionGone(const weft_code_region *region, void *unused) {
  --loadedRegions;
  printRegion("unload", region);
}

int main(void) {
  // CHECK: constructor
  void *first = dlopen("libfirst.so", RTLD_NOW);
  void *second = dlopen("libsecond.so", RTLD_NOW);
  assert(first && second && dlclose(second) == 0);
  assert(!dlopen("libweft-code.so", RTLD_NOW | RTLD_NOLOAD));
  assert(!dlopen("libstdc++.so.6", RTLD_NOW | RTLD_NOLOAD));

  // CHECK-NEXT: load libfirst.so
  // CHECK-NEXT: load first
  // CHECK-NEXT: load firstHelper in first at line 16
  // CHECK:      subscribed
  const weft_code_listener listener = {binaryLoaded, regionLoaded, regionGone, binaryGone};
  errno = EDOM;
  weft_code_subscription *subscription = weft_code_subscribe(&listener, NULL);
  assert(subscription && errno == EDOM);
  puts("subscribed");

  // A second handle loads and unloads nothing, and neither does a failure.
  dlclose(dlopen("libfirst.so", RTLD_NOW));
  assert(!dlopen("libmissing.so", RTLD_NOW));

  // CHECK-NEXT: destructor
  // CHECK-NEXT: unload firstHelper in first at line 16
  // CHECK:      unload first
  // CHECK-NEXT: unload libfirst.so
  // CHECK-NEXT: the address is outside the code of every loaded binary
  const uintptr_t address = (uintptr_t)dlsym(first, "first");
  dlclose(first);
  weft_error error;
  assert(weft_code_lookup(address, NULL, 0, &error) == 0);
  puts(error.message);

  // A library brings its dependencies, and takes them away.
  // CHECK-NEXT: load libsecond.so
  // CHECK:      load libfirst.so
  // CHECK:      constructor
  // CHECK-NEXT: destructor
  // CHECK-DAG:  unload libsecond.so
  // CHECK-DAG:  unload libfirst.so
  // CHECK:      unsubscribed
  const long before = loadedRegions;
  dlclose(dlopen("libsecond.so", RTLD_NOW));
  assert(loadedRegions == before);
  weft_code_unsubscribe(subscription);
  puts("unsubscribed");

  // CHECK-NEXT: constructor
  // CHECK-NEXT: destructor
  // CHECK-NOT:  {{.+}}
  dlclose(dlopen("libfirst.so", RTLD_NOW));
}
