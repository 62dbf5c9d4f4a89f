// Works out which calls are open on a thread, from the stack positions of its events.
//
// On one stack a callee lies below its caller, so an event at or above an open call proves that the
// call was left by a jump. A position far from the innermost call is on another stack: a signal
// stack, or a fiber. That stack's calls are shown on top of those that were running, and are parked
// while it is switched out.
#pragma once

#include "common/support/Array.h"
#include "common/trace/RawEvent.h"

namespace weft::format {

struct OpenCall {
  Position position;
  std::uint64_t startTick;
  std::uint32_t function;
  std::uint32_t flags; // PlaceFlag

  std::uint64_t place() const { return position << 2 | flags; }
  static OpenCall at(std::uint64_t place, std::uint32_t function, std::uint64_t startTick) {
    return {place >> 2, startTick, function, static_cast<std::uint32_t>(place & 3)};
  }
};

class ShadowStack {
public:
  // Outermost first.
  std::span<const OpenCall> calls() const;

  // These two rebuild the state that earlier chunks left.
  void restoreOpen(const OpenCall &call);
  // `calls` is one suspended stack, outermost first.
  void restoreParked(std::span<const OpenCall> calls);
};

} // namespace weft::format
