// Loads libraries, uses each on some threads, and unloads them: code_map MODE THREADS LIBRARY...
//
// `run` calls their functions, `look-up` finds each one's inline stack, and `subscribe` only hears
// of their regions. A library lists its functions in `functions`, which ends with a null.
#include <weft/code.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Enough calls that a usual run lasts until `sample` has found its threads.
enum { Rounds = 10, CallsPerRound = 400, MaxFrames = 512 };

typedef void Function(void);

static void **libraries;
static int libraryCount;
static void (*use)(Function *function);
static size_t regions;

static void countRegion(const weft_code_region *region, void *context) { ++regions; }

static void call(Function *function) {
  for (int count = 0; count < CallsPerRound; ++count)
    function();
}

static void lookUp(Function *function) {
  weft_code_frame frames[MaxFrames];
  if (weft_code_lookup((uintptr_t)function + 8, frames, MaxFrames, NULL) == 0)
    abort();
}

static void *useAll(void *unused) {
  for (int library = 0; library < libraryCount; ++library) {
    Function **functions = (Function **)dlsym(libraries[library], "functions");
    for (int round = 0; round < Rounds; ++round)
      for (Function **function = functions; *function; ++function)
        use(*function);
  }
  return NULL;
}

int main(int argc, char **argv) {
  const bool subscribes = strcmp(argv[1], "subscribe") == 0;
  use = strcmp(argv[1], "run") == 0 ? call : lookUp;
  const weft_code_listener listener = {.region_loaded = countRegion,
                                       .region_unloaded = countRegion};
  if (subscribes && !weft_code_subscribe(&listener, NULL))
    return 1;

  libraryCount = argc - 3;
  libraries = (void **)calloc(libraryCount, sizeof *libraries);
  for (int library = 0; library < libraryCount; ++library)
    if (!(libraries[library] = dlopen(argv[3 + library], RTLD_NOW)))
      return 1;

  const long threadCount = subscribes ? 0 : strtol(argv[2], NULL, 10);
  pthread_t *threads = calloc(threadCount + 1, sizeof *threads);
  for (long thread = 0; thread < threadCount; ++thread)
    if (pthread_create(&threads[thread], NULL, useAll, NULL) != 0)
      abort();
  for (long thread = 0; thread < threadCount; ++thread)
    pthread_join(threads[thread], NULL);
  free(threads);

  for (int library = 0; library < libraryCount; ++library)
    dlclose(libraries[library]);
  return subscribes && regions == 0;
}
