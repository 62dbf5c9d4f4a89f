// While threads load and unload, subscribers that come and go get each load once, and before its
// unload. Their callbacks may take the loader's lock and look addresses up.
// REQUIRES: llvm22
// RUN: %fresh
// RUN: %clang -O2 -g -shared -fPIC %S/Inputs/plugin.c -o plugin0.so && cp plugin0.so plugin1.so
// RUN: %clang -O2 %s %runtime -o threads && ./threads
#define _GNU_SOURCE
#include <weft/code.h>

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { Rounds = 150 };

struct Tally {
  int loads[2], unloads[2];
};

static atomic_int loaders = 2;

static int pluginNumber(const weft_code_binary *binary) {
  const char *name = strstr(binary->path, "/plugin");
  return name ? name[strlen("/plugin")] - '0' : -1;
}

static void loaded(const weft_code_binary *binary, void *context) {
  struct Tally *tally = context;
  const int plugin = pluginNumber(binary);
  Dl_info info;
  assert(dladdr((void *)loaded, &info) && weft_code_binary_at(binary->start) == binary);
  if (plugin < 0)
    return;
  assert(tally->loads[plugin] == tally->unloads[plugin]);
  ++tally->loads[plugin];
}

static void unloaded(const weft_code_binary *binary, void *context) {
  struct Tally *tally = context;
  const int plugin = pluginNumber(binary);
  assert(plugin >= 0 && tally->unloads[plugin] + 1 == tally->loads[plugin]);
  ++tally->unloads[plugin];
  assert(memcmp((const void *)binary->start, "\177ELF", 4) == 0);
}

static void *loadOften(void *path) {
  for (int round = 0; round < Rounds; ++round) {
    void *library = dlopen(path, RTLD_NOW);
    weft_code_frame frame;
    assert(weft_code_lookup((uintptr_t)dlsym(library, "first"), &frame, 1, NULL) > 0);
    assert(strstr(frame.function->binary->path, (char *)path + 1));
    dlclose(library);
  }
  --loaders;
  return NULL;
}

static weft_code_subscription *subscribe(struct Tally *tally) {
  const weft_code_listener listener = {
      .binary_loaded = loaded, .binary_unloaded = unloaded, .context = tally};
  return weft_code_subscribe(&listener, NULL);
}

int main(void) {
  struct Tally whole = {0};
  assert(subscribe(&whole));
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, loadOften, "./plugin0.so");
  pthread_create(&threads[1], NULL, loadOften, "./plugin1.so");
  while (loaders > 0) {
    struct Tally brief = {0};
    weft_code_unsubscribe(subscribe(&brief));
  }
  for (int plugin = 0; plugin < 2; ++plugin) {
    pthread_join(threads[plugin], NULL);
    assert(whole.loads[plugin] == Rounds && whole.unloads[plugin] == Rounds);
  }
}
