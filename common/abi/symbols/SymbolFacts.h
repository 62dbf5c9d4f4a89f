// What a function's symbol alone tells about it. This needs LLVM's demangler, so it is for the
// plugin and the tools, never the runtime.
#pragma once

#include "common/abi/hosted/FunctionInfo.h"

#include <string_view>

namespace weft {

// Fills in the symbol, name, parameters, namespace and class, and sets NameOnly. A symbol does not
// always say whether its scope is a class or a namespace, and then the scope counts as both.
FunctionInfo factsFromSymbol(std::string_view symbol);

} // namespace weft
