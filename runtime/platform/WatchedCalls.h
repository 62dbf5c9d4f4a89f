// The few calls to the C library that the runtime must hear of or adjust, even from code that is not woven.
#pragma once

#include <cstdint>

namespace weft::platform {

struct Watchers {
  void (*beforeLongJump)(const void *buffer);
  void (*afterRename)(std::uint32_t thread, const char *name);
};

// Call it once, before watchLibraryCalls.
void setWatchers(const Watchers &watchers);
// Covers the binaries that are loaded now. Only one thread may call this at a time.
void watchLibraryCalls();

} // namespace weft::platform
