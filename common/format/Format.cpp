#include "common/format/Format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft::format {

const char *lossText(int reason) {
  switch (reason) {
  case ReachedMaxSize:
    return "the run's traces have reached max-size=";
  case ReachedReserve:
    return "No space left on device, beyond what is kept for the program";
  case TraceWasDeleted:
    return "the trace was deleted";
  default:
    return nullptr;
  }
}

std::uint32_t checksum(std::span<const std::uint8_t> bytes) {
  return static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

} // namespace weft::format
