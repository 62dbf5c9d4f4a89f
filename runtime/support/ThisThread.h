// All that the runtime keeps in thread-local storage.
#pragma once

#include "runtime/support/Linkage.h"

#include <cstdint>

namespace weft {

struct ThreadLog;
struct ThreadMarks;

struct ThreadState {
  // Both are null until first needed, and inside a RuntimeScope. A hook then takes its slow path.
  ThreadLog *log;
  ThreadMarks *marks;
  // Where they are kept meanwhile.
  ThreadLog *ownLog;
  ThreadMarks *ownMarks;
  std::uint64_t programSignals;
  std::uint64_t programFloatState;
  std::uint32_t scopes;

  // Woven code that runs now was called by the runtime, and its hooks must do nothing.
  bool insideRuntime() const { return scopes != 0; }
};

WEFT_HIDDEN extern WEFT_THREAD_LOCAL ThreadState thisThread;

} // namespace weft
