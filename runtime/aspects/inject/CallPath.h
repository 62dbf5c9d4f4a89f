// The way by which a call was reached, which `fault-points` lists and `inject` looks for. Both must
// see the same stack, so their advice has WEFT_NEEDS_CALLER, and both call deepenMain.
#pragma once

#include "runtime/advice/Callers.h"

namespace weft {

struct CallPath {
  // It needs a RuntimeScope.
  explicit CallPath(const Frame &frame);

  // Wherever the binaries were loaded.
  std::uint32_t hash() const;

  FollowedCall caller;
  // Return addresses, innermost first. Each is there once, so recursion makes few paths.
  Array<std::uintptr_t> addresses;
  std::size_t insideCaller = 0; // how many of them
};

// The address as it was linked.
std::uintptr_t linkedAddress(std::uintptr_t address);
std::uint64_t hashOfBytes(const void *bytes, std::size_t size, std::uint64_t seed = 0);

// LeakSanitizer takes any word on the stack for a live pointer, and the frames of `exit` have gaps
// that show what main's callees left there. With it, this moves those far down, out of its sight.
bool deepenMain(weft_error *error);

} // namespace weft
