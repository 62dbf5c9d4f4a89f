// Records any event on the calling thread. All of this is safe in a signal handler, keeps errno, and
// does nothing when no trace is being written.
#pragma once

#include "runtime/core/Frame.h"

namespace weft {

// At most format::MaxPayloadBytes.
using Payload = std::span<const std::uint8_t>;

// The frame needs its identity and site.
void recordEntry(Frame &frame, Payload payload = {});
void recordExit(const Frame &frame, weft_ending ending, Payload payload = {});

void recordNote(Payload payload);
void recordStackChange(format::RawKind kind, const void *stackPointer);

} // namespace weft
