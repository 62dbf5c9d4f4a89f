// All that the runtime keeps in thread-local storage.
#pragma once

#include "runtime/support/Linkage.h"

#include <cstdint>

namespace weft {

struct CountTable;
struct ThreadLog;
struct ThreadMarks;

struct SpareStack;

// What core/StackRoom.h knows of the thread's own stack.
struct StackWatch {
  // A call from `floor` up to `mark` takes the slow path, as the first call does.
  std::uintptr_t mark = ~std::uintptr_t{0};
  std::uintptr_t floor = 0;
  std::uintptr_t top = 0;
  std::uintptr_t bottom = 0; // so far as is known
  enum class Growth : std::uint8_t { Unknown, Probing, Extending, Over } growth = Growth::Unknown;
  // The place on the thread's own stack of the call that is using the spare one, or zero.
  std::uintptr_t detourFrom = 0;
  SpareStack *spare = nullptr;
};

// The alignment keeps the seal in one page with what it vouches for.
struct alignas(64) ThreadState {
  static constexpr std::uint32_t Seal = 0x3c5e17a9;

  // Both are null until first needed, and inside a RuntimeScope. A hook then takes its slow path.
  ThreadLog *log = nullptr;
  ThreadMarks *marks = nullptr;
  // Where they are kept meanwhile.
  ThreadLog *ownLog = nullptr;
  ThreadMarks *ownMarks = nullptr;
  std::uint32_t seal = Seal;
  std::uint32_t scopes = 0;
  StackWatch stack;
  std::uint64_t programSignals = 0;
  std::uint64_t programFloatState = 0;
  // For core/CallCounts.h. It points into a page that is zero again in a forked child.
  CountTable *const *counts = nullptr;
  // How many more calls with Route::IfInside may be passed over. It is negated while the thread may
  // be inside; see advice/Under.h.
  std::int32_t outsideCalls = 0;

  // False while a crash report's memory test has overwritten this. Hooks must then do nothing.
  bool isIntact() const { return seal == Seal; }
  // Woven code that runs now was called by the runtime, and its hooks must do nothing.
  bool insideRuntime() const { return scopes != 0; }
};

WEFT_HIDDEN extern WEFT_THREAD_LOCAL ThreadState thisThread;

} // namespace weft
