// One function can have several sites, and copies that have none. Advice must still run once for
// each call, or say that it cannot. Everything here needs the registry's lock.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

// Removes the members that are call join points for a function that is a member itself. Those from
// `firstNew` on are not armed yet; it returns where they start afterwards.
std::size_t dropCoveredJoinPoints(Slot &slot, std::size_t firstNew);

// Says, once, if some member has an unwoven copy that calls may go to.
void reportGaps(Slot &slot);

// The binaries that are loaded now are in every later library's search path. It needs no lock.
void rememberFirstBinaries();

} // namespace weft
