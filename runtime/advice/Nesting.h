// Conditions on the calls around a call: `under`, `not_under` and WEFT_OUTERMOST.
//
// Each of the last two has a watching slot that marks, as `under` does, the outermost open call to
// its functions. The mark is the watcher's own, and nothing is armed or disarmed for it.
#pragma once

#include "runtime/advice/Under.h"

namespace weft {

// For a new slot that has watcherFor's advice.
inline void watchForItself(Slot &watcher) {
  watcher.spec.data = &watcher;
  watcher.engaged = true;
  watcher.patience = UINT64_MAX;
}

// `call` is a Frame::identity, or the place of an event. The watchers have seen the call already.
inline bool nestingAllows(Slot &slot, ThreadMarks &thread, std::uint64_t call) {
  return (!slot.under || isUnder(slot, thread, call)) &&
         (!slot.notUnder || !isUnder(*slot.notUnder, thread, call));
}

inline bool isOutermost(const Slot &watcher, const ThreadMarks &thread, std::uint64_t call) {
  const Mark &mark = thread.marks[watcher.index];
  return mark.under == call && mark.underAtHome == 0;
}

} // namespace weft
