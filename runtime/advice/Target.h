// Finds the sites of a function that C++ code has named by its address; see weft_target.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

// Keeps, of the sites from `first` on, the target's own and those of its overrides.
void narrowToTarget(const weft_target &target, Array<const Site *> &sites, std::size_t first);

void explainMissingTarget(const weft_target &target, Message &error);

} // namespace weft
