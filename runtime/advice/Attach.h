// The life of advice: attaching, following binaries as they come and go, and detaching.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

// Ends the dormant state. The first call must not be from a signal handler.
void wakeAdvice();

// These three take the registry's lock.
Slot *attach(const weft_advice_spec &spec, const AdviceExtras &extras, Message &error);
void detach(Slot &slot);
// Whether attach would accept the pointcuts. It needs a RuntimeScope.
bool wouldAttach(const weft_advice_spec &spec, Message &error);

// Any thread may read this.
std::span<Slot *const> slotsEverUsed();

// The rest need the registry's lock.

// Tells woven code whether any advice needs to hear of jumps, exceptions and marks.
void setActive();
// Advice that is attached so far stays for good.
void makeAdviceLasting();
// False if some advice does not fit some function, which is then left without it. `hasStarted`
// says that all the binaries that came with the program are known by now.
bool adviseBinary(const Binary &binary, bool hasStarted, Message &error);
void forgetBinary(const Binary &binary);
void reportUnmatchedTerms();

} // namespace weft
