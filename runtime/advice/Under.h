// Advice with `under` runs only inside certain functions, which a second slot watches.
//
// The advice's other functions are armed when a thread first goes inside. Their gates then pass over
// the calls of a thread that is outside, for a few nanoseconds each. Once those have cost as much as
// arming did, the functions are disarmed, so a program that stays outside is dormant again. Arming
// holds a thread up, so each time that it is needed again, the functions stay armed much longer.
#pragma once

#include "runtime/advice/ThreadMarks.h"

#include <cstdlib>

namespace weft {

// The advice of the watching slot.
weft_advice_spec watcherFor(Slot &slot);

// What that advice does for a call, or a traced block, with this Frame::identity.
void enterUnder(Slot &slot, std::uint64_t identity);
void leaveUnder(Slot &slot, std::uint64_t identity);

// What a gate with Route::IfInside does. entry/TrampolineX86.cpp repeats it.
inline bool tryPassOver() {
  if (!thisThread.isIntact() || thisThread.outsideCalls <= 0)
    return false;
  --thisThread.outsideCalls;
  return true;
}
// For a thread that is going inside.
inline void stopPassingOver() { thisThread.outsideCalls = -std::abs(thisThread.outsideCalls); }

// Lets the thread pass over this many more calls. False if it is inside, and so cannot.
bool startPassingOver(std::int32_t calls);

bool isUnder(Slot &slot, ThreadMarks &thread, std::uint64_t call);
void leaveUnder(Slot &slot, Mark &mark);

// Arms those of `sites` that need it now, which without `under` is all. It needs the registry's lock.
bool armWhereNeeded(Slot &slot, std::span<const Site *const> sites, Message &error);

} // namespace weft
