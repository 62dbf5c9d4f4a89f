// The memory that shared code uses. The runtime must not call the program's allocator, so each
// side defines these itself.
#pragma once

#include <cstddef>

namespace weft {

// As realloc, but told the old size. Null means no memory, and leaves the old block alone.
void *resizeMemory(void *block, std::size_t oldSize, std::size_t newSize);
void releaseMemory(void *block, std::size_t size);

} // namespace weft
