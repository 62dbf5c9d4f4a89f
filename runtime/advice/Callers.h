// Tells which woven function a call was made from.
//
// An inlined function has no frame to find, so while any advice wants callers, one more advice on
// every function lists each thread's open calls. Only those that began earlier are looked for on the
// machine's stack.
#pragma once

#include "runtime/advice/ThreadMarks.h"

namespace weft {

// The advice that keeps the lists.
weft_advice_spec callFollowingAdvice();

// It has no site if there is no caller. The call's advice must have WEFT_NEEDS_CALLER.
FollowedCall callerOf(const Frame &frame);

} // namespace weft
