// Shared code's memory everywhere but in the runtime.
#include "common/support/Memory.h"

#include <cstdlib>

namespace weft {

void *resizeMemory(void *block, std::size_t /*oldSize*/, std::size_t newSize) {
  return std::realloc(block, newSize);
}

void releaseMemory(void *block, std::size_t /*size*/) { std::free(block); }

} // namespace weft
