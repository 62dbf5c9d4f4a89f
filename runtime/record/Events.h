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
// `what` is that of a RawEvent. While no advice is attached, a ring must keep its history, so only a
// switch that may suspend recorded calls counts.
void recordStackChange(std::uint64_t what, bool isAdvised);

} // namespace weft
