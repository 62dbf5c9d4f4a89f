// The process's one sampler. It runs no thread: each thread's timer sends it a signal, and the
// handler walks the stack and tells the listeners.
//
// The signal is the one that `control` uses, which a program can neither block, handle nor wait for.
#pragma once

#include "common/abi/Site.h"
#include "common/support/Message.h"

#include <weft/samples.h>

namespace weft {

constexpr std::size_t MaxSampleDepth = 4096;

// Every weft_sample is one of these.
struct Sample : weft_sample {
  // For each address, the site of its function, if that has a gate in machine code.
  const Site *const *sites;
  // The first address is in the stub of a gate, or in its direct counter.
  bool isInStub;
};

struct SampleListener : weft_sample_listener {
  // Follows `take`, with no lock held, and even if the listener has been stopped meanwhile.
  void (*afterwards)(void *data) = nullptr;
};

bool startSampling(const SampleListener &listener, Message &error);
void stopSampling(void *data);

// For a thread that may have started unseen, as any does in a static executable.
void sampleThisThread();

} // namespace weft
