// Puts slots into sites' plans and takes them out. Everything here needs the registry's lock.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

// Sites that have the slot already stay as they are. After a failure, only some may be armed.
bool arm(Slot &slot, std::span<const Site *const> sites, Message &error);
// Sites that also have `unless` keep the slot.
void disarm(Slot &slot, std::span<const Site *const> sites, const Slot *unless = nullptr);

// This one needs no lock.
bool hasSlot(const Site &site, const Slot *slot);

// Why one more advice with these flags would not fit on the site, or null.
const char *whyNoRoom(const Site &site, unsigned flags);

} // namespace weft
