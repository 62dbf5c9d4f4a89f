// The runtime's start, fork and exit.
#pragma once

namespace weft {

// Starts the aspects that WEFT names. Only the first call does anything.
void startRuntime();

} // namespace weft
