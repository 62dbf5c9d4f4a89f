// Keeps a trace within `overhead=`. There is no thread to do it, so each traced thread now and then
// holds a review: it charges its latest calls to the Budget, and disarms or arms what that names.
#pragma once

#include "runtime/core/Slot.h"
#include "runtime/record/Recording.h"

namespace weft::dropping {

// Both take the registry's lock. The first is for the trace's advice once it is attached, and the
// second for before it is detached. `text` is what the user wrote for `share`, and must last.
void begin(Slot &advice, double share, const char *text);
void end();

// For the traced sites of a library that may have been loaded before. It needs the registry's lock.
void keepDropped(std::span<const Site *const> sites);

bool isOn();

// What the budget is charged for a call that reads the clock twice, for one that does not,
// and for one that its gate passes over.
float timedCallNs();
float untimedCallNs();
float passedCallNs();

// Calls that were hooked but left no event, such as those that `min=` takes back.
struct UnrecordedCalls {
  std::uint32_t function = 0, calls = 0;
  float nsEach = 0;
};

// The rest need a RuntimeScope.

// It sets the log's next review, and passes over this one if another thread is holding one.
void review(Recording &trace, ThreadLog &log, const UnrecordedCalls &unrecorded = {});

} // namespace weft::dropping
