// Tells the user something, in one line on standard error.
#pragma once

#include "common/support/Message.h"

namespace weft {

// Notes which file standard error is. A daemon may close it and give its number to a file of its
// own, and nothing is written there.
void rememberStandardError();
bool standardErrorIsOriginal();

void report(const Message &message);
// Ends the process with status 2.
[[noreturn]] void reportAndExit(const Message &message);

} // namespace weft
