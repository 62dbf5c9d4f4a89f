// Runs a call's advice. Nothing here locks, allocates or writes what another thread writes.
#pragma once

#include "runtime/core/Frame.h"
#include "runtime/core/GateFlags.h"

namespace weft {

// What an entry hook returns when the body must run now.
inline bool letThrough(const Frame &frame) {
  __weft_token = frame.body;
  return true;
}

// These two run `before` and `instead` advice, and then let the call through or return false.
bool beginAdvice(Frame &frame, const Site &site, const SiteState &state, void (*proceed)(Frame *));
bool continueAdvice(Frame &frame);

// Runs the `after` advice that is due since the call or its innermost `proceed` began.
void endAdvice(Frame &frame, weft_ending ending);
// The same for a call that has returned, and quicker.
void returnThroughAdvice(Frame &frame);

} // namespace weft
