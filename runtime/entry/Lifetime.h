// The runtime's start and end. Until WEFT or the API wakes it, it only lists the woven binaries.
#pragma once

namespace weft {

// For the API. The aspects that WEFT names start first, if no woven code has started them yet.
void wakeRuntime();

} // namespace weft
