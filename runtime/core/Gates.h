// Leads light functions' gates to the trampoline, and away from it again.
//
// Both need the registry's lock, and pass over sites whose gate is not in machine code. A gate that
// leads to the trampoline while its site has no plan only costs a little time.
#pragma once

#include "common/abi/Site.h"
#include "common/support/Message.h"

#include <span>

namespace weft {

// Call it before the sites get a plan.
bool connectGates(std::span<const Site *const> sites, Message &error);

// Restores the NOP of those sites that have no plan.
void disconnectIdleGates(std::span<const Site *const> sites);

} // namespace weft
