// Runs a call's advice. Nothing here locks, allocates or writes what another thread writes.
#pragma once

#include "runtime/core/Frame.h"

namespace weft {

// These two run `before` and `instead` advice, and say whether the body must run now.
bool beginAdvice(Frame &frame, const Site &site, const SiteState &state, void (*proceed)(Frame *));
bool continueAdvice(Frame &frame);

// Runs the `after` advice that is due since the call or its innermost `proceed` began.
void endAdvice(Frame &frame, weft_ending ending);
// The same for a call that has returned, and quicker.
void returnThroughAdvice(Frame &frame);

} // namespace weft
