// Tells of every allocation in the process, woven or not, so that `weft sweep` can say what it missed.
#pragma once

namespace weft {

// Call it again when more binaries are loaded, with the same function. False if allocations cannot be
// seen, as in a static executable. It needs the registry's lock.
bool watchAllocations(void (*allocated)());

} // namespace weft
