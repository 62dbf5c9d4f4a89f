// The names of the types that have been thrown, each worked out once.
#pragma once

#include "runtime/capture/Abi.h"

namespace weft {

// The texts last as long as the process.
struct ThrownType {
  const char *name;
  const char *withBases; // a list, as in Subject::exceptionTypes
};

// Takes the registry's lock for a type that is new, and no lock after that.
ThrownType typeOf(abi::Thrown thrown);

} // namespace weft
