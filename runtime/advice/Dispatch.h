// Runs a call's advice. Nothing here locks, allocates or writes what another thread writes.
#pragma once

#include "runtime/core/Frame.h"

namespace weft {

// Runs the `before` and `instead` advice that is due, and says whether the body must run now.
bool continueAdvice(Frame &frame);
// The same for a thread's first call, one that the runtime makes, or a site just disarmed.
bool beginUnprepared(Frame &frame);
// For a call that advice has skipped or replaced. It returns false.
bool skipBody(Frame &frame);

// Runs the `after` advice that is due since the call or its innermost `proceed` began.
void endAdvice(Frame &frame, weft_ending ending);

} // namespace weft
