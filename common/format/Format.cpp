#include "common/format/Format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft::format {

std::uint32_t checksum(std::span<const std::uint8_t> bytes) {
  return static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

} // namespace weft::format
