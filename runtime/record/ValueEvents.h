// Records entries and exits with their values. As record/Events.h, all of this is safe in a signal
// handler and keeps errno.
#pragma once

#include "runtime/capture/ValueOptions.h"

namespace weft {

// Those of the `trace` aspect.
ValueOptions &tracedValues();
// The object must last for good, since hooks may be using the one before.
void setTracedValues(ValueOptions &options);

// For Route::RecordValues.
void enterWithValues(Frame &frame);
void leaveWithValues(Frame &frame, weft_ending ending);

// For any route.
void recordEntryAndValues(Frame &frame);
void recordExitAndResult(Frame &frame, weft_ending ending);

} // namespace weft
