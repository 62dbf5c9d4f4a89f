// Advice with `under` runs only inside certain functions, which a second slot watches.
//
// The advice's other functions are armed when a thread first goes inside. Arming takes time, so
// they stay armed afterwards until the calls hooked in vain have cost about as much. A program that
// stays outside is then dormant again, and one that goes in and out often is not slowed by arming.
#pragma once

#include "runtime/advice/ThreadMarks.h"

namespace weft {

// The advice of the watching slot.
weft_advice_spec watcherFor(Slot &slot);

// What that advice does for a call, or a traced block, with this Frame::identity.
void enterUnder(Slot &slot, std::uint64_t identity);
void leaveUnder(Slot &slot, std::uint64_t identity);

bool isUnder(Slot &slot, ThreadMarks &thread, std::uint64_t call);
void leaveUnder(Slot &slot, Mark &mark);

// Arms those of `sites` that need it now. It needs the registry's lock.
bool armUnder(Slot &slot, std::span<const Site *const> sites, Message &error);

} // namespace weft
