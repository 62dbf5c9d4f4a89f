// Finds each thread's tables of counters: one for each profile that can run at a time.
#pragma once

#include "runtime/core/CallCounts.h"

#include <cstddef>

namespace weft {

// The first profile's table is the one that gates count in.
constexpr std::size_t MaxProfiles = 8;

inline CountTable *ownTable(std::size_t profile) {
  return thisThread.counts ? thisThread.counts[profile] : nullptr;
}

// Null if memory ran out. A thread may get the tables of one that has ended, and adds to them.
// It needs a RuntimeScope.
CountTable **claimTables();
void keepTablesAfterFork();

} // namespace weft
