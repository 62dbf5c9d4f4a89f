// What a gate with Route::Count does: it adds one to the function's counter and goes on to the body.
//
// Each thread has its own counters, so none needs a lock. A call that cannot be counted here runs
// the site's advice instead, which provides the table. entry/TrampolineX86.cpp repeats tryCount.
#pragma once

#include "runtime/platform/Cpu.h"
#include "runtime/support/ThisThread.h"

namespace weft {

// Zero bytes are a table that holds nothing.
struct CountTable {
  std::uint64_t size;

  // They follow the table, by function id.
  std::uint64_t *counters() { return reinterpret_cast<std::uint64_t *>(this + 1); }
};

// A thread's first call of each function is left to the advice, which notes the function's name.
inline bool tryCount(CountTable *table, std::uint32_t function) {
  if (!table || function >= table->size || table->counters()[function] == 0)
    return false;
  platform::addUninterrupted(table->counters()[function], 1);
  return true;
}

inline bool tryCountAtGate(std::uint32_t function) {
  return thisThread.isIntact() && !thisThread.insideRuntime() && thisThread.counts &&
         tryCount(*thisThread.counts, function);
}

} // namespace weft
