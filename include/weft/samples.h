// Samples of where the process spends CPU time. The `profile` and `sample` aspects both use these.
// docs/profiling.md says how they are taken.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_sample {
  // The interrupted instruction, and then an address in the call instruction of each caller.
  const uintptr_t *addresses;
  size_t depth;
  uint64_t cpu_ns; // that the thread has used since its last sample
  bool is_whole;   // no outer call is missing
} weft_sample;

typedef struct weft_sample_listener {
  // The kernel's tick is the shortest period, and all listeners get the samples of the shortest.
  uint64_t period_ns;
  // How many addresses it needs, up to 4096. It may get more.
  size_t depth;
  // Runs in a signal handler on the sampled thread, and on one thread at a time.
  void (*take)(const weft_sample *sample, void *data);
  // May be null. Runs in a forked child, before the child's first sample.
  void (*forked)(void *data);
  void *data;
} weft_sample_listener;

WEFT_API bool weft_start_sampling_sized(const weft_sample_listener *listener, size_t size,
                                        weft_error *error);
// Copies the listener, and samples every thread from now on, in forked children too.
WEFT_WRAPPER bool weft_start_sampling(const weft_sample_listener *listener, weft_error *error) {
  return weft_start_sampling_sized(listener, sizeof *listener, error);
}
// Once this returns, the listener with this `data` is not running and gets no more samples.
WEFT_API void weft_stop_sampling(void *data);

#ifdef __cplusplus
}
#endif
