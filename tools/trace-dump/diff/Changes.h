// The table of how each function's count and times changed from one run to the other.
#pragma once

#include "tools/trace-dump/diff/Run.h"

namespace weft::dump {

// Functions whose counts changed come first. `top` is the most rows to print, or 0 for all.
void printChanges(cli::Output &out, const Run &first, const Run &second, std::size_t top,
                  bool fullNames);

} // namespace weft::dump
