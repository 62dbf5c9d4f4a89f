// A run is the first process that was given some value of WEFT, and all that inherit it from there.
// They share one folder for relative paths, one writer and one bound on disk.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft {

struct Run {
  std::uint64_t id = 0;
  // Lets a descendant that has changed user reach the run's writer.
  std::uint64_t secret = 0;
  // The oldest ancestor with this WEFT. It need not be woven.
  std::uint32_t rootProcess = 0;
  // Where relative paths in WEFT start. Null if that folder is gone.
  const char *directory = nullptr;
  // The user did not start this process as it is, so a setting that does not suit it must not end it.
  bool isDescendant = false;
};

// Only one thread may make the first call.
Run &thisRun();

// Tells the programs that this one starts, in the variable WEFT_RUN.
void passRunOn();

// Appends the absolute form of a path in WEFT, and a zero byte.
bool appendPathInRun(const char *path, Array<char> &out);

} // namespace weft
