// Finds the sites that an advice applies to. Everything here needs the registry's lock.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

inline bool isOnObjects(const weft_advice_spec &spec) {
  return spec.object || spec.object_count != 0;
}

// Adds the binary's sites that the slot selects to its members. One that cannot take the advice is
// left out, and the first such is the error.
bool selectMembers(Slot &slot, const Binary &binary, Message &error);

// Calls `emit` with a message for each term that has matched nothing so far.
void describeUnmatched(const Pointcut &pointcut, void (*emit)(const Message &, void *),
                       void *argument);
// Leaves the message empty if every term has matched.
void describeFirstUnmatched(const Pointcut &pointcut, Message &message);

} // namespace weft
