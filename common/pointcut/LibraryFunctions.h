// What Weft knows of the C and C++ libraries' functions: their group, and how each one fails.
#pragma once

#include "common/abi/FunctionFacts.h"

#include <string_view>

namespace weft {

enum class LibraryGroup : std::uint8_t { Alloc, Io, Lock, Other };

struct LibraryFunctions {
  LibraryGroup group;
  // As options of `inject`, or null if they do not fail for want of a resource.
  const char *failure;
  // A list, with a line end after every entry.
  std::string_view names;
};

// Null unless it is one of those functions.
const LibraryFunctions *findInLibraries(const FunctionFacts &function);

} // namespace weft
