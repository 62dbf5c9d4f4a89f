// What the runtime works out once about a site, so that its calls' values are quick to capture.
#pragma once

#include "runtime/capture/Capture.h"
#include "runtime/capture/ScalarRecipe.h"
#include "runtime/core/Binaries.h"
#include "runtime/core/Frame.h"

namespace weft {

// A large program calls few of its functions, so SiteState::values starts as a blank that its
// binary's sites share: it has only the constants, and its recipes do not apply.
struct SiteValues {
  BinaryConstants constants;
  bool isBlank = true;
  ValuePlan plan;
  ScalarRecipe entry, result;
};

// These two need the registry's lock. The first is null if memory ran out.
const SiteValues *blankValuesOf(const Binary &binary);
void forgetValues(const Binary &binary);

// For a site whose values are wanted. It may be blank.
inline const SiteValues &knownValuesOf(const Site &site) {
  return *stateOf(site).values.load(std::memory_order_acquire);
}

// Blank only if memory ran out. It is safe in a signal handler, and keeps errno.
const SiteValues &valuesOf(const Site &site);

// Whether a call that ended so has left its result in the frame.
inline bool hasResult(const Frame &frame, weft_ending ending) {
  return ending == WEFT_RETURNED && (frame.site->flags & MakesTailCalls) == 0;
}

} // namespace weft
