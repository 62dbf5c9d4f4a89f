// The names of the functions that an aspect has seen, which outlast their libraries.
#pragma once

#include "runtime/core/Frame.h"
#include "runtime/support/ByFunction.h"
#include "runtime/support/Linkage.h"

namespace weft {

struct FunctionName {
  const char *name;
  const char *parameters;
  // Empty unless another file may have a different function of this name.
  const char *file;
};

WEFT_HIDDEN extern ByFunction<const FunctionName> functionNames;

void copyName(const Site &site);

inline void rememberName(const Site &site) {
  if (!functionNames.find(stateOf(site).id)) [[unlikely]]
    copyName(site);
}

// A question mark if memory ran out.
const FunctionName &nameOf(std::uint32_t id);

} // namespace weft
