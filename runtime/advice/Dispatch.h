// Runs a call's advice. Nothing here locks, allocates or writes what another thread writes.
#pragma once

#include "runtime/Frame.h"

namespace weft {

// These two run `before` and `instead` advice, and return true if the body must run now.
bool beginAdvice(Frame &frame, const SiteState &state);
bool continueAdvice(Frame &frame);

// Runs the `after` advice that is due since the call or its innermost `proceed` began.
void endAdvice(Frame &frame, weft_ending ending);

} // namespace weft
