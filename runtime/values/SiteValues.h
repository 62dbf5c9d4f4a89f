// What the runtime works out once about a site, so that its calls' values are quick to capture.
#pragma once

#include "common/values/Capture.h"
#include "runtime/Frame.h"
#include "runtime/values/ScalarRecipe.h"

namespace weft {

struct SiteValues {
  ValuePlan plan;
  BinaryConstants constants;
  ScalarRecipe entry, result;
};

// Sets SiteState::values, if it is not set. False if the site has no signature or memory ran out.
// It needs the registry's lock.
bool prepareValues(const Site &site, const BinaryConstants &constants);

// Whether a call that ended so has left its result in the frame.
inline bool hasResult(const Frame &frame, weft_ending ending) {
  return ending == WEFT_RETURNED && (frame.site->flags & MakesTailCalls) == 0;
}

} // namespace weft
